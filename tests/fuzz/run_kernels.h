// Launches the kernels of a fuzzer's input. Its first byte chooses the launch's shape, its second what the buffers
// hold, and the rest is the text.
#pragma once

#include "executor/executor.h"

enum { HEADER_BYTES = 2, MAX_KERNELS = 2, MAX_ARGUMENTS = 16 };

typedef struct {
  Executor *executor;
  Module *module;
  uint8_t shape, contents;
} Session;

// Takes over the executor. If the result is false, the session has ended already.
bool begin_session(Session *, Executor *, const char *arch, const uint8_t *input, size_t size);
// An argument of 8 bytes is a buffer's address, and any other holds what a buffer would.
void run_kernel(Session *, const char *name, const size_t *argument_sizes, size_t argument_count);
void end_session(Session *);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
