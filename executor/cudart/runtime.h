// A stand-in for the CUDA runtime library, which runs a program's kernels on the CPU executor. It is preloaded under
// the real library's name, and declares the little that it needs of NVIDIA's interface, so it builds with no toolkit.
//
// There is one device. Work is done as soon as it is asked for, which is an order that any streams and events allow.
// What a kernel prints, and the error that ends it, are held back until the program waits for it, as on a GPU.
#pragma once

#include "executor/cudart/journal.h"
#include "executor/ptx/machine.h"

#include <stdio.h>

#define CUDA_ERRORS(X) \
  X(cudaSuccess, 0, "no error") \
  X(cudaErrorInvalidValue, 1, "invalid argument") \
  X(cudaErrorMemoryAllocation, 2, "out of memory") \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument") \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
  X(cudaErrorMissingConfiguration, 52, "__global__ function call is not configured") \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
  X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
  X(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture") \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
  X(cudaErrorIllegalState, 401, "the operation cannot be performed in the present state") \
  X(cudaErrorNotReady, 600, "device not ready") \
  X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
  X(cudaErrorAssert, 710, "device-side assert triggered") \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "part or all of the requested memory range is already mapped") \
  X(cudaErrorHostMemoryNotRegistered, 713, "pointer does not correspond to a registered memory region") \
  X(cudaErrorMisalignedAddress, 716, "misaligned address") \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
  X(cudaErrorNotSupported, 801, "operation not supported") \
  X(cudaErrorInvalidClusterSize, 912, "a kernel launch error has occurred due to cluster misconfiguration") \
  X(cudaErrorUnknown, 999, "unknown error")

#define ERROR_ENUMERATOR(name, number, text) name = number,
typedef enum { CUDA_ERRORS(ERROR_ENUMERATOR) } CudaError;

#define EXPORT __attribute__((visibility("default")))
// Code built for per-thread default streams calls NAME_ptds or NAME_ptsz, and some functions have a NAME_v2.
#define ALSO_WITH_SUFFIX(name, suffix) EXPORT extern __typeof__(name) name##suffix __attribute__((alias(#name)))

// runtime.c
void lock_runtime(void);
void unlock_runtime(const bool *held);
// Holds the one lock until the function returns.
#define LOCK_RUNTIME() lock_runtime(); __attribute__((cleanup(unlock_runtime), unused)) const bool held = true
// The same, for the calls that fail once the program has learnt of a kernel's fault.
#define ENTER_RUNTIME() LOCK_RUNTIME(); if (lasting_error()) return noted(lasting_error())

PtxExecutor *executor(void);
CudaError lasting_error(void);
CudaError noted(CudaError); // for cudaGetLastError()
bool has_faulted(void);     // whether or not the program knows yet; later work is then dropped
void hold_fault(CudaError);
FILE *held_output(FILE *stream); // stdout or stderr
bool has_printed(void);          // since the last reset
CudaError synchronize(void);     // delivers what was held back

// device.c
typedef struct {
  unsigned sm;
  int processor_shared_kib, block_shared_kib, processor_threads, processor_blocks;
} Architecture;

enum { PROCESSORS = 132, DEFAULT_SHARED_BYTES = 48 << 10, OLDEST_DEFAULT_SM = 75 };
const Architecture *architecture(void);
void reset_limits(void);
void reset_settings(void);
static inline bool is_cache_preference(unsigned preference) { return preference <= 3; }
static inline int reserved_shared_bytes(void) { return architecture()->sm >= 80 ? 1024 : 0; }

// properties.c, which alone differs between CUDA 12 and 13
extern const int runtime_major_version;

// registry.c
typedef struct {
  bool limits_dynamic_shared, allows_large_clusters;
  int dynamic_shared_limit, cluster_policy;
  int carveout_above_default; // which is -1
} KernelSettings;             // from cudaFuncSetAttribute

typedef struct {
  const void *host_address; // of its launch stub or shadow variable
  const char *name;
  struct Image *image;
  void **managed_pointer; // through which the host reaches a managed variable
  KernelSettings settings;
} Registered;

Registered *find_registered(const void *host_address); // or NULL
PtxModule *module_of(const Registered *);
Symbol *symbol_of(const Registered *);
unsigned newest_registered_architecture(void);
unsigned ptx_architecture_of(const Registered *);
void unload_modules(void);

// memory.c
void mark_managed(void *variable);
bool is_managed_allocation(const void *start, size_t size); // a size of 0 stands for all of it
void free_allocations(void);

// stream.c
typedef struct Handle *Stream;
bool is_stream(Stream);

// device_calls.c
void install_device_calls(PtxExecutor *);
