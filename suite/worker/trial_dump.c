#include "suite/worker/trial_dump.h"

#include "suite/worker/focus.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void dump_dimensions(const char *key, Dim3 size) {
  printf("\"%s\": [%u, %u, %u], ", key, size.x, size.y, size.z);
}

static void dump_bytes(const char *key, const Buffer *buffer, const uint8_t *bytes) {
  printf(", \"%s\": \"", key);
  for (size_t i = 0; i < storage_bytes(buffer->type, buffer->count); i++) printf("%02x", bytes[i]);
  putchar('"');
}

static void dump_buffer(const Buffer *buffer) {
  static const char *const roles[] = {[ROLE_INPUT] = "input", [ROLE_OUTPUT] = "output", [ROLE_VALUE] = "value"};
  const TypeInfo *info = &type_info[buffer->type];
  printf("{\"name\": \"%s\", \"role\": \"%s\", \"type\": \"%s\", \"bits\": %d", buffer->name, roles[buffer->role],
         info->name, info->bits);
  if (is_float(buffer->type))
    printf(", \"format\": {\"exponent_bits\": %d, \"fraction_bits\": %d, \"last_number\": %" PRIu64 "}",
           info->exponent_bits, info->fraction_bits + info->padding_bits, number_bits(buffer->type, INFINITY));
  dump_bytes("initial", buffer, buffer->initial);
  dump_bytes("expected", buffer, buffer->expected);
  printf(", \"tolerances\": [");
  for (size_t i = 0; buffer->tolerances && i < buffer->count; i++)
    printf("%s%.17g", i ? "," : "", buffer->tolerances[i]);
  printf("]}");
}

void dump_trial(const char *case_name, int index, Conditions conditions, const char *focus) {
  const CaseFile *file = NULL;
  const Case *test = case_named(case_name, &file);
  if (!test || index < 0 || index >= trial_count(test)) die("there is no trial %d of %s", index, case_name);
  Trial *trial = prepare_trial(file, test, index, conditions);
  apply_focus(trial, focus);
  putchar('{');
  dump_dimensions("grid", trial->grid);
  dump_dimensions("block", trial->block);
  dump_dimensions("cluster", trial->cluster);
  printf("\"shared_bytes\": %u, \"any_order\": %s, \"buffers\": [", trial->dynamic_shared_bytes,
         trial->normalize ? "true" : "false");
  for (size_t i = 0; i < trial->buffer_count; i++) {
    if (i) putchar(',');
    dump_buffer(&trial->buffers[i]);
  }
  puts("]}");
  free_trial(trial);
}
