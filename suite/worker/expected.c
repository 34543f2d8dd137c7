#include "suite/worker/expected.h"

#include "suite/cases/digest.h"
#include "suite/worker/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES_SHOWN = 4 };

// The first is what a line spells out. The others follow it where their digest differs.
static const struct {
  const char *label;
  Conditions conditions;
} recorded[] = {
    {"", {.wave_size = 32}},
    {"fast-math", {.fast_math = true, .wave_size = 32}},
    {"wave64", {.wave_size = 64}},
    {"wave64+fast-math", {.fast_math = true, .wave_size = 64}},
};

Trials prepare_trials(const CaseFile *file, const Case *test, Conditions conditions) {
  Trials all = {allocate_zeroed(trial_count(test), sizeof(Trial *)), trial_count(test)};
  for (int i = 0; i < all.count; i++) all.trials[i] = prepare_trial(file, test, i, conditions);
  return all;
}

void free_trials(Trials all) {
  for (int i = 0; i < all.count; i++) free_trial(all.trials[i]);
  free(all.trials);
}

// A bounded double from libm may differ in its last bit between hosts, so it is recorded to a float's precision.
// The cut is at a third of the last place, far from the round numbers that results tend to be.
static uint64_t recorded_bits(const Buffer *buffer, size_t index) {
  uint64_t bits = load_element(buffer->type, buffer->expected, index);
  if (!buffer->from_libm || buffer->type != TYPE_f64 || tolerance_of(buffer, index) <= 0) return bits;
  return (bits + (UINT64_C(1) << 28) / 3) >> 28 << 28;
}

static uint64_t digest_buffer(uint64_t digest, const Buffer *buffer) {
  digest = digest_bytes(digest, buffer->initial, storage_bytes(buffer->type, buffer->count));
  for (size_t i = 0; buffer->role == ROLE_OUTPUT && i < buffer->count; i++) {
    digest = digest_word(digest, canonical_bits(buffer->type, recorded_bits(buffer, i)));
    if (!buffer->tolerances) continue;
    // Only a tolerance's leading bits count, since the host's libm may have had a hand in the last ones.
    uint64_t tolerance;
    memcpy(&tolerance, &buffer->tolerances[i], sizeof tolerance);
    digest = digest_word(digest, (tolerance + (UINT64_C(1) << 39)) >> 40);
  }
  return digest;
}

static uint64_t digest_trials(Trials all) {
  uint64_t digest = 0;
  for (int i = 0; i < all.count; i++) {
    const Trial *trial = all.trials[i];
    digest = digest_bytes(digest, (Dim3[]){trial->grid, trial->block, trial->cluster}, 3 * sizeof(Dim3));
    for (size_t j = 0; j < trial->buffer_count; j++) digest = digest_buffer(digest, &trial->buffers[j]);
  }
  return digest;
}

static bool is_bounded(Trials all) {
  for (int i = 0; i < all.count; i++)
    for (size_t j = 0; j < all.trials[i]->buffer_count; j++)
      for (size_t k = 0; k < all.trials[i]->buffers[j].count; k++)
        if (tolerance_of(&all.trials[i]->buffers[j], k) >= 0) return true;
  return false;
}

static bool must_change(const Buffer *buffer, size_t index) {
  return tolerance_of(buffer, index) != ANYTHING &&
         load_element(buffer->type, buffer->expected, index) != get_bits(buffer, index);
}

static const Buffer *first_changed_buffer(Trials all) {
  for (int i = 0; i < all.count; i++) {
    const Trial *trial = all.trials[i];
    for (const Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++)
      for (size_t j = 0; buffer->role == ROLE_OUTPUT && j < buffer->count; j++)
        if (must_change(buffer, j)) return buffer;
  }
  return NULL;
}

// The line as far as its other conditions, with the line break before it.
static char *line_start(const Case *test, Trials all) {
  const Buffer *shown = first_changed_buffer(all);
  if (!shown) die("%s expects no change to any output", test->kernel);
  char *line = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&line, &size);
  fprintf(out, "\n%s  %s  %016" PRIx64 "  %s[%zu] =", test->kernel, is_bounded(all) ? "bounded" : "exact",
          digest_trials(all), shown->name, shown->count);
  size_t step = shown->count / VALUES_SHOWN + 1;
  for (size_t i = 0; i < shown->count; i++) {
    if (!must_change(shown, i)) continue;
    fprintf(out, " %s ..", to_decimal(shown->type, recorded_bits(shown, i)).text);
    i += step - 1;
  }
  fclose(out);
  return line;
}

static void write_line(FILE *out, const CaseFile *file, const Case *test) {
  Trials plain = prepare_trials(file, test, recorded[0].conditions);
  char *start = line_start(test, plain);
  fputs(start, out);
  free(start);
  uint64_t plain_digest = digest_trials(plain);
  free_trials(plain);
  for (size_t i = 1; i < COUNT_OF(recorded); i++) {
    // A file that needs a feature is one vendor's, and a case that ignores the wave size need not be tried twice.
    bool other_wave = recorded[i].conditions.wave_size != recorded[0].conditions.wave_size;
    if (other_wave && file->features) break;
    Trials other = prepare_trials(file, test, recorded[i].conditions);
    if (!first_changed_buffer(other)) die("%s expects no change under %s", test->kernel, recorded[i].label);
    uint64_t digest = digest_trials(other);
    if (digest != plain_digest) fprintf(out, "  %s=%016" PRIx64, recorded[i].label, digest);
    free_trials(other);
    if (other_wave && digest == plain_digest) break;
  }
}

char *expected_text(const CaseFile *file) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fprintf(out, "# %s: made from the C references by the build target `expected`.", file->name);
  for (size_t i = 0; i < file->count; i++) write_line(out, file, &file->cases[i]);
  fputc('\n', out);
  fclose(out);
  return text;
}

static bool line_has_digest(const char *text, const Case *test, uint64_t digest) {
  char *start = format_string("\n%s  ", test->kernel), hex[17];
  const char *line = strstr(text, start);
  free(start);
  snprintf(hex, sizeof hex, "%016" PRIx64, digest);
  return line && memmem(line, strcspn(line + 1, "\n") + 1, hex, strlen(hex));
}

bool is_recorded(const char *text, const Case *test, Trials all) {
  Conditions conditions = all.trials[0]->conditions, plain = recorded[0].conditions;
  if (conditions.fast_math != plain.fast_math || conditions.wave_size != plain.wave_size)
    return line_has_digest(text, test, digest_trials(all));
  char *start = line_start(test, all);
  bool found = strstr(text, start);
  free(start);
  return found;
}
