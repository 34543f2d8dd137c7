#include "suite/cases/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t elementwise_operands(const Trial *trial, const Buffer *output, size_t index, Operand *operands) {
  size_t count = 0;
  for (const Buffer *input = trial->buffers; input < trial->buffers + trial->buffer_count; input++) {
    if (input->role == ROLE_OUTPUT && input != output) continue;
    if (input == output && get_bits(output, index) == (UINT64_MAX / 255 * POISON_BYTE & type_mask(output->type)))
      continue;
    size_t share = input->count > output->count ? input->count / output->count : 1;
    operands[count++] = (Operand){input, index * input->count / output->count, share, 1};
  }
  return count;
}

Trial *new_trial(int index, Conditions conditions, uint64_t seed) {
  Trial *trial = allocate_zeroed(1, sizeof *trial);
  trial->index = index;
  trial->conditions = conditions;
  trial->random.state = seed;
  trial->find_operands = elementwise_operands;
  launch_threads(trial, conditions.wave_size);
  return trial;
}

void free_trial(Trial *trial) {
  for (Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++) {
    free(buffer->initial);
    free(buffer->expected);
    free(buffer->actual);
    free(buffer->tolerances);
  }
  free(trial->owned_context);
  free(trial);
}

void *copy_context(Trial *trial, const void *context, size_t size) {
  trial->context = trial->owned_context = memcpy(reallocate(trial->owned_context, size, 1), context, size);
  return trial->owned_context;
}

void launch_threads(Trial *trial, size_t count) {
  unsigned threads = count < 128 ? count : 128;
  if (count == 0 || count % threads) die("%zu threads do not fill their blocks", count);
  trial->block = (Dim3){threads, 1, 1};
  trial->grid = (Dim3){count / threads, 1, 1};
}

static uint8_t *poisoned(size_t size) { return memset(allocate_zeroed(size, 1), POISON_BYTE, size); }

Buffer *add_buffer(Trial *trial, const char *name, Role role, Type type, size_t count) {
  if (trial->buffer_count == MAX_BUFFERS) die("a trial has more than %d buffers", MAX_BUFFERS);
  size_t size = storage_bytes(type, count);
  Buffer *buffer = &trial->buffers[trial->buffer_count++];
  *buffer = (Buffer){.name = name, .role = role, .type = type, .count = count};
  buffer->initial = poisoned(size);
  buffer->expected = poisoned(size);
  return buffer;
}

void add_tensor_map(Trial *trial, Role role, const Buffer *tensor, const TensorMap *map) {
  Buffer *buffer = add_buffer(trial, "map", role, TYPE_u8, TENSOR_MAP_BYTES);
  buffer->tensor = tensor;
  memcpy(buffer->initial, map, sizeof *map);
  memcpy(buffer->expected, map, sizeof *map);
}

static size_t checked(const Buffer *buffer, size_t index) {
  if (index >= buffer->count) die("a case uses %s[%zu] of %zu elements", buffer->name, index, buffer->count);
  return index;
}

void set_bits(Buffer *buffer, size_t index, uint64_t bits) {
  store_element(buffer->type, buffer->initial, checked(buffer, index), bits);
  store_element(buffer->type, buffer->expected, index, bits);
}

void set_value(Buffer *buffer, size_t index, double value) {
  set_bits(buffer, index, number_bits(buffer->type, value));
}

uint64_t get_bits(const Buffer *buffer, size_t index) {
  return load_element(buffer->type, buffer->initial, checked(buffer, index));
}

double get_value(const Buffer *buffer, size_t index) { return number_value(buffer->type, get_bits(buffer, index)); }

void expect_bits(Buffer *buffer, size_t index, uint64_t bits) {
  store_element(buffer->type, buffer->expected, checked(buffer, index), bits);
}

void expect_value(Buffer *buffer, size_t index, double value) {
  expect_bits(buffer, index, number_bits(buffer->type, value));
}

static void set_tolerance(Buffer *buffer, size_t index, double tolerance) {
  if (!buffer->tolerances) {
    buffer->tolerances = allocate_zeroed(buffer->count, sizeof *buffer->tolerances);
    for (size_t i = 0; i < buffer->count; i++) buffer->tolerances[i] = EXACT;
  }
  buffer->tolerances[checked(buffer, index)] = tolerance;
}

void expect_near(Buffer *buffer, size_t index, double value, double tolerance) {
  expect_value(buffer, index, value);
  if (!isfinite(number_value(buffer->type, number_bits(buffer->type, value)))) return; // nothing is near those
  if (!(tolerance >= 0 && isfinite(tolerance))) die("%s[%zu] has the tolerance %g", buffer->name, index, tolerance);
  set_tolerance(buffer, index, tolerance);
}

void expect_anything(Buffer *buffer, size_t index) { set_tolerance(buffer, index, ANYTHING); }
