// The state that all calls share: the executor, errors, and output that has yet to be delivered.
#include "executor/cudart/runtime.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
  FILE *stream;
  char *bytes;
  size_t size;
} HeldOutput;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local CudaError last_error;
static CudaError held_fault, known_fault;
static HeldOutput held_stdout, held_stderr;
static bool printed;

void lock_runtime(void) { pthread_mutex_lock(&lock); }

void unlock_runtime(const bool *held) {
  (void)held;
  pthread_mutex_unlock(&lock);
}

PtxExecutor *executor(void) {
  static PtxExecutor *opened;
  if (!opened) {
    opened = (PtxExecutor *)open_ptx_executor();
    install_device_calls(opened);
    reset_limits();
  }
  return opened;
}

CudaError lasting_error(void) { return known_fault; }
bool has_faulted(void) { return held_fault != cudaSuccess; }
bool has_printed(void) { return printed; }
void hold_fault(CudaError error) { held_fault = error; }

CudaError noted(CudaError error) {
  if (error) last_error = error;
  return error;
}

FILE *held_output(FILE *stream) {
  HeldOutput *output = stream == stdout ? &held_stdout : &held_stderr;
  printed |= stream == stdout;
  if (!output->stream) output->stream = open_memstream(&output->bytes, &output->size);
  if (!output->stream) cannot_run("out of memory");
  return output->stream;
}

static void deliver(HeldOutput *output, FILE *stream) {
  if (!output->stream) return;
  fclose(output->stream);
  fwrite(output->bytes, 1, output->size, stream);
  fflush(stream);
  free(output->bytes);
  *output = (HeldOutput){0};
}

CudaError synchronize(void) {
  deliver(&held_stdout, stdout);
  deliver(&held_stderr, stderr);
  known_fault = held_fault;
  return noted(known_fault);
}

EXPORT CudaError cudaDeviceSynchronize(void) {
  LOCK_RUNTIME();
  return synchronize();
}

EXPORT CudaError cudaDeviceReset(void) {
  LOCK_RUNTIME();
  synchronize();
  free_allocations();
  unload_modules();
  reset_limits();
  reset_settings();
  printed = false;
  held_fault = known_fault = last_error = cudaSuccess;
  return cudaSuccess;
}

EXPORT CudaError cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
EXPORT CudaError cudaThreadExit(void) { return cudaDeviceReset(); }
EXPORT CudaError cudaPeekAtLastError(void) { return last_error; }

EXPORT CudaError cudaGetLastError(void) {
  CudaError error = last_error;
  last_error = cudaSuccess;
  return error;
}

typedef struct {
  CudaError error;
  const char *name, *text;
} ErrorDescription;

static ErrorDescription describe(CudaError error) {
#define ERROR_DESCRIPTION(name, number, text) {name, #name, text},
  static const ErrorDescription descriptions[] = {CUDA_ERRORS(ERROR_DESCRIPTION)};
  for (size_t i = 0; i < COUNT_OF(descriptions); i++)
    if (descriptions[i].error == error) return descriptions[i];
  return (ErrorDescription){error, "unrecognized error code", "unrecognized error code"};
}

EXPORT const char *cudaGetErrorName(CudaError error) { return describe(error).name; }
EXPORT const char *cudaGetErrorString(CudaError error) { return describe(error).text; }
