#include "tests/fuzz/run_kernels.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 8192, TENSOR_SIDE = 16 };
typedef enum { ZEROS, SMALL_WORDS, NOISE, TENSOR_MAPS, CONTENTS_COUNT } Contents;

static const Launch shapes[] = {
    {.grid = {1, 1, 1}, .block = {32, 1, 1}},
    {.grid = {1, 1, 1}, .block = {128, 1, 1}, .dynamic_shared_bytes = 32 << 10},
    {.grid = {2, 1, 1}, .block = {32, 1, 1}, .cluster = {2, 1, 1}},
    {.grid = {1, 1, 1}, .block = {64, 1, 1}},
    {.grid = {2, 1, 1}, .block = {5, 3, 3}, .dynamic_shared_bytes = 100},
};

bool begin_session(Session *session, Executor *executor, const char *arch, const uint8_t *input, size_t size) {
  *session = (Session){.executor = executor};
  if (size >= HEADER_BYTES) {
    session->shape = input[0];
    session->contents = input[1];
    char *text = strndup((const char *)input + HEADER_BYTES, size - HEADER_BYTES);
    executor->ops->load(executor, &(Code){.arch = arch, .assembly = text}, &session->module);
    free(text);
  }
  if (!session->module) executor->ops->close(executor);
  return session->module;
}

void end_session(Session *session) {
  session->executor->ops->unload(session->executor, session->module);
  session->executor->ops->close(session->executor);
}

// Each value of `variety` gives a rank and a mode.
static TensorMap small_tensor(DeviceAddress address, unsigned variety) {
  TensorMap map = {.address = address, .type = MAPPED_u32, .rank = 1 + variety % MAX_TENSOR_RANK};
  map.im2col = variety / MAX_TENSOR_RANK % 2;
  for (unsigned i = 0; i < map.rank; i++) {
    map.sizes[i] = i ? 2 : TENSOR_SIDE;
    map.box[i] = i ? 2 : TENSOR_SIDE / 2;
    map.steps[i] = 1;
    if (i) map.strides[i - 1] = TENSOR_SIDE * sizeof(uint32_t) << i;
  }
  return map;
}

// `earlier` is the buffer of an earlier argument, or 0.
static void fill(const Session *session, uint32_t words[BUFFER_BYTES / 4], DeviceAddress earlier) {
  Contents contents = session->contents % CONTENTS_COUNT;
  uint32_t noise = session->contents;
  for (size_t i = 0; i < BUFFER_BYTES / 4; i++) {
    noise = noise * 1664525 + 1013904223;
    words[i] = contents == NOISE ? noise : contents == SMALL_WORDS ? noise >> 28 : 0;
  }
  Executor *executor = session->executor;
  if (contents != TENSOR_MAPS || !earlier || !executor->ops->encode_tensor_map) return;
  TensorMap map = small_tensor(earlier, session->contents / CONTENTS_COUNT);
  executor->ops->encode_tensor_map(executor, &map, words);
}

static void read_mnemonic(void *total_length, const char *mnemonic, bool executed) {
  (void)executed;
  *(size_t *)total_length += strlen(mnemonic);
}

void run_kernel(Session *session, const char *name, const size_t *argument_sizes, size_t argument_count) {
  static uint32_t words[MAX_ARGUMENTS][BUFFER_BYTES / 4];
  Executor *executor = session->executor;
  Argument arguments[MAX_ARGUMENTS];
  DeviceAddress buffers[MAX_ARGUMENTS] = {0};
  for (size_t i = 0; i < argument_count; i++) {
    fill(session, words[i], i == 1 ? buffers[0] : 0);
    arguments[i] = (Argument){words[i], argument_sizes[i] < BUFFER_BYTES ? argument_sizes[i] : BUFFER_BYTES};
    if (argument_sizes[i] != sizeof *buffers || executor->ops->allocate(executor, BUFFER_BYTES, &buffers[i])) continue;
    executor->ops->copy_in(executor, buffers[i], words[i], BUFFER_BYTES);
    arguments[i].bytes = &buffers[i];
  }
  Launch launch = shapes[session->shape % COUNT_OF(shapes)];
  launch.kernel = name;
  launch.arguments = arguments;
  launch.argument_count = argument_count;
  executor->ops->launch(executor, session->module, &launch);
  executor->ops->visit_instructions(executor, session->module, name, read_mnemonic, &(size_t){0});
  for (size_t i = 0; i < argument_count; i++) executor->ops->release(executor, buffers[i]);
}
