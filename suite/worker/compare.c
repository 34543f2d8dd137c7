#include "suite/worker/compare.h"

#include "suite/cases/digest.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { INDICES_SHOWN = 8, ELEMENTS_SHOWN = 3, OPERAND_ELEMENTS_SHOWN = 4 };

uint64_t canonical_bits(Type type, uint64_t bits) {
  return is_float(type) && isnan(number_value(type, bits)) ? number_bits(type, NAN) : bits;
}

Decimal to_decimal(Type type, uint64_t bits) {
  Decimal decimal;
  const TypeInfo *info = &type_info[type];
  int digits = (int)ceil((info->fraction_bits + 1) * log10(2)) + 1;
  if (info->kind == KIND_FLOAT)
    snprintf(decimal.text, sizeof decimal.text, "%.*g", digits, number_value(type, canonical_bits(type, bits)));
  else if (info->kind == KIND_SIGNED)
    snprintf(decimal.text, sizeof decimal.text, "%" PRId64, integer_value(type, bits));
  else
    snprintf(decimal.text, sizeof decimal.text, "%" PRIu64, bits);
  return decimal;
}

static bool element_is_right(const Trial *trial, const Buffer *buffer, size_t index) {
  Type type = buffer->type;
  uint64_t actual = load_element(type, buffer->actual, index), expected = load_element(type, buffer->expected, index);
  double tolerance = tolerance_of(buffer, index);
  if (actual == expected || tolerance == ANYTHING) return true;
  if (buffer->role != ROLE_OUTPUT) return false;
  if (canonical_bits(type, actual) == canonical_bits(type, expected)) return true;
  if (tolerance == EXACT && trial->conditions.fast_math && is_float(type))
    return number_value(type, actual) == 0 && number_value(type, expected) == 0;
  return fabs(number_value(type, actual) - number_value(type, expected)) <= tolerance;
}

static size_t next_wrong(const Trial *trial, const Buffer *buffer, size_t from) {
  while (from < buffer->count && element_is_right(trial, buffer, from)) from++;
  return from;
}

static size_t count_wrong(const Trial *trial, const Buffer *buffer) {
  if (buffer->role == ROLE_VALUE) return 0;
  if (memcmp(buffer->actual, buffer->expected, storage_bytes(buffer->type, buffer->count)) == 0) return 0;
  size_t count = 0;
  for (size_t i = 0; i < buffer->count; i++) count += !element_is_right(trial, buffer, i);
  return count;
}

static void describe_number(Outcome *outcome, Type type, uint64_t bits) {
  append_detail(outcome, "%s (0x%0*" PRIx64 ")", to_decimal(type, bits).text, (type_info[type].bits + 3) / 4, bits);
}

static void describe_operand(Outcome *outcome, Operand operand) {
  append_detail(outcome, "\n    input     %s[%zu", operand.buffer->name, operand.first);
  if (operand.count > 1) append_detail(outcome, "..%zu", operand.first + (operand.count - 1) * operand.stride);
  if (operand.count > 1 && operand.stride > 1) append_detail(outcome, " by %zu", operand.stride);
  append_detail(outcome, "] = ");
  for (size_t i = 0; i < operand.count && i < OPERAND_ELEMENTS_SHOWN; i++) {
    size_t index = operand.first + i * operand.stride;
    if (index >= operand.buffer->count) break;
    if (i) append_detail(outcome, ", ");
    describe_number(outcome, operand.buffer->type, get_bits(operand.buffer, index));
  }
  if (operand.count > OPERAND_ELEMENTS_SHOWN) append_detail(outcome, ", ...");
}

static void describe_element(Outcome *outcome, const Trial *trial, const Buffer *buffer, size_t index) {
  append_detail(outcome, "\n  %s[%zu]", buffer->name, index);
  Operand operands[MAX_BUFFERS];
  size_t operand_count = buffer->role == ROLE_OUTPUT ? trial->find_operands(trial, buffer, index, operands) : 0;
  for (size_t i = 0; i < operand_count; i++) describe_operand(outcome, operands[i]);

  append_detail(outcome, "\n    expected  ");
  describe_number(outcome, buffer->type, load_element(buffer->type, buffer->expected, index));
  if (tolerance_of(buffer, index) > 0) append_detail(outcome, " within %.3g", tolerance_of(buffer, index));
  append_detail(outcome, "\n    actual    ");
  uint64_t actual = load_element(buffer->type, buffer->actual, index);
  describe_number(outcome, buffer->type, actual);
  if (actual == get_bits(buffer, index)) append_detail(outcome, ", as before the launch");
}

static void summarize_buffer(Outcome *outcome, const Trial *trial, const Buffer *buffer, size_t wrong) {
  append_detail(outcome, "%s: %zu of %zu elements differ, at", buffer->name, wrong, buffer->count);
  for (size_t shown = 0, index = 0; shown < wrong && shown < INDICES_SHOWN; shown++, index++) {
    index = next_wrong(trial, buffer, index);
    append_detail(outcome, " %zu", index);
  }
  append_detail(outcome, wrong > INDICES_SHOWN ? " ...; " : "; ");
}

static void map_wrong(WrongElements *map, const Trial *trial, const Buffer *buffer) {
  *map = (WrongElements){.count = buffer->count, .row_length = buffer->row_length};
  snprintf(map->buffer, sizeof map->buffer, "%s", buffer->name);
  for (size_t i = 0; i < buffer->count && i < MAPPED_ELEMENTS; i++)
    map->bits[i / 8] |= !element_is_right(trial, buffer, i) << i % 8;
}

bool compare_trial(const Trial *trial, Outcome *outcome) {
  const Buffer *first_wrong = NULL;
  for (const Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++) {
    size_t wrong = count_wrong(trial, buffer);
    if (!wrong) continue;
    if (!first_wrong) {
      first_wrong = buffer;
      conclude(outcome, VERDICT_FAIL, STAGE_COMPARE, "%s", "");
    }
    summarize_buffer(outcome, trial, buffer, wrong);
  }
  if (!first_wrong) return true;
  map_wrong(&outcome->wrong, trial, first_wrong);

  // The digest lets a known issue's signature name one wrong result exactly.
  append_detail(outcome, "trial %d, output %016" PRIx64, trial->index, digest_outputs(0, trial));
  size_t index = next_wrong(trial, first_wrong, 0);
  for (int shown = 0; shown < ELEMENTS_SHOWN && index < first_wrong->count; shown++) {
    describe_element(outcome, trial, first_wrong, index);
    index = next_wrong(trial, first_wrong, index + 1);
  }
  return false;
}

uint64_t digest_outputs(uint64_t digest, const Trial *trial) {
  for (const Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++) {
    for (size_t i = 0; buffer->role == ROLE_OUTPUT && i < buffer->count; i++) {
      double tolerance = tolerance_of(buffer, i);
      if (tolerance == EXACT || (trial->modelled && tolerance != ANYTHING))
        digest = digest_word(digest, canonical_bits(buffer->type, load_element(buffer->type, buffer->actual, i)));
    }
  }
  return digest;
}
