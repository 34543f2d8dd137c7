// Runs a kernel of one floating-point operand and a mutant of it on far more operands than its case has, and exits
// with 0 if no bit of their results differs, but for the payload of a NaN. A type of 16 bits or fewer takes every
// value. An f32 takes every sign and exponent, each with the significands at which code tends to change its course
// and with random ones. Any other case exits with 1.
//
// Usage: mutation-sweep CASE ARCH ORIGINAL MUTANT [the numbers in their code...]
#include "suite/cases/elementwise.h"
#include "suite/worker/compare.h"
#include "suite/worker/run_trial.h"

#include <stdlib.h>

enum { CASE = 1, ARCH, ORIGINAL, MUTANT, FIRST_NUMBER };
enum { FRACTION_BITS = 23, SIGNS_AND_EXPONENTS = 512, SHORT_BITS = 9, DROPPED_BY_F32 = 29 };
enum { RANDOM_SIGNIFICANDS = 4096, NARROW_VALUES = 1 << 16, BLOCK = 128 };

typedef VECTOR(uint32_t) Significands;

static void add_with_neighbours(Significands *all, uint64_t bits) {
  for (int distance = -2; distance <= 2; distance++) PUSH(*all, (uint32_t)(bits + distance));
}

// The short ones are the ties of narrower types. A number may be added as well as compared, or be an f64.
static Significands notable_significands(char **numbers) {
  Significands all = {0};
  for (uint64_t i = 0; i < 1 << SHORT_BITS; i++) add_with_neighbours(&all, i << (FRACTION_BITS - SHORT_BITS));
  for (int bit = 0; bit < FRACTION_BITS; bit++) add_with_neighbours(&all, UINT64_C(1) << bit);
  for (; *numbers; numbers++) {
    uint64_t number = strtoull(*numbers, NULL, 10);
    add_with_neighbours(&all, number);
    add_with_neighbours(&all, -number);
    add_with_neighbours(&all, number >> DROPPED_BY_F32);
  }
  return all;
}

static uint64_t operand_bits(Trial *trial, OperandKind kind, size_t element, Significands notable) {
  // The parts of a packed operand go through the values at different speeds.
  if (kind.type != TYPE_f32) return element / kind.elements * (1 + 54 * (element % kind.elements));
  uint64_t significand = element < notable.count ? notable.items[element] : random_bits(&trial->random);
  return (uint64_t)trial->index << FRACTION_BITS | significand % (1 << FRACTION_BITS);
}

// An f32 has a launch for each sign and exponent.
static Trial *new_launch(const Elementwise *variant, int index, Significands notable) {
  OperandKind result = variant->result, kind = variant->operands[0];
  Trial *trial = new_trial(index, (Conditions){.wave_size = 32}, (uint64_t)index << 32);
  size_t threads = kind.type == TYPE_f32 ? notable.count / BLOCK * BLOCK + RANDOM_SIGNIFICANDS : NARROW_VALUES;
  launch_threads(trial, threads);
  add_buffer(trial, "d", ROLE_OUTPUT, result.type, threads * result.elements);
  Buffer *operands = add_buffer(trial, "a", ROLE_INPUT, kind.type, threads * kind.elements);
  for (size_t i = 0; i < operands->count; i++)
    set_bits(operands, i, operand_bits(trial, kind, i, notable) & type_mask(kind.type));
  return trial;
}

static bool can_sweep(const Case *test) {
  if (!test || test->prepare != prepare_elementwise) return false;
  const Elementwise *variant = test->parameters;
  OperandKind kind = variant->operands[0];
  if (variant->constants || variant->operands[1].elements || !is_float(kind.type)) return false;
  return kind.bits <= 16 || (kind.type == TYPE_f32 && kind.elements == 1);
}

static Module *load(Executor *executor, const char *arch, const char *path) {
  Code code = {arch, read_file(path, NULL), NULL};
  Module *module = NULL;
  if (!code.assembly || executor->ops->load(executor, &code, &module) != EXEC_OK) die("cannot load %s", path);
  return module;
}

static bool agree(Executor *executor, Module *original, Module *mutant, const char *kernel, Trial *trial) {
  Buffer *results = &trial->buffers[0];
  if (run_trial(executor, original, kernel, trial) != EXEC_OK) return false;
  for (size_t i = 0; i < results->count; i++) expect_bits(results, i, load_element(results->type, results->actual, i));
  return run_trial(executor, mutant, kernel, trial) == EXEC_OK && compare_trial(trial, &(Outcome){0});
}

int main(int count, char **arguments) {
  if (count < FIRST_NUMBER) die("usage: mutation-sweep CASE ARCH ORIGINAL MUTANT [NUMBER...]");
  const CaseFile *file = NULL;
  const Case *test = case_named(arguments[CASE], &file);
  if (!can_sweep(test)) return 1;

  const Elementwise *variant = test->parameters;
  const char *arch = arguments[ARCH], *kernel = format_string("k_%s", test->kernel);
  Executor *executor = *arch == 's' ? open_ptx_executor() : open_amdgcn_executor();
  Module *original = load(executor, arch, arguments[ORIGINAL]), *mutant = load(executor, arch, arguments[MUTANT]);
  Significands notable = notable_significands(arguments + FIRST_NUMBER);
  bool same = true;
  for (int i = 0; same && i < (variant->operands[0].type == TYPE_f32 ? SIGNS_AND_EXPONENTS : 1); i++) {
    Trial *trial = new_launch(variant, i, notable);
    same = agree(executor, original, mutant, kernel, trial);
    free_trial(trial);
  }
  return !same;
}
