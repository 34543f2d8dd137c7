#include "executor/executor.h"

#include <stdio.h>

ExecStatus executor_fail(Executor *executor, ExecStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(executor->error, sizeof executor->error, format, arguments);
  va_end(arguments);
  return status;
}

void **argument_pointers(const Launch *launch) {
  void **pointers = allocate_zeroed(launch->argument_count, sizeof *pointers);
  for (size_t i = 0; i < launch->argument_count; i++) pointers[i] = (void *)launch->arguments[i].bytes;
  return pointers;
}

Executor *open_gpu_executor(const char **reason) {
  static char both[256];
  const char *nvidia = NULL, *amd = NULL;
  Executor *gpu = open_cuda_executor(&nvidia);
  if (!gpu) gpu = open_hip_executor(&amd);
  if (!gpu) snprintf(both, sizeof both, "%s, and %s", nvidia, amd);
  *reason = gpu ? NULL : both;
  return gpu;
}
