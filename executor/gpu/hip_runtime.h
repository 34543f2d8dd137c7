// The part of the HIP runtime's API that warpcheck uses. As with CUDA's driver, it is declared here and loaded with
// dlopen.
#pragma once

#include "executor/executor.h"

typedef int HipError;

enum {
  HIP_SUCCESS = 0,
  HIP_ERROR_NO_BINARY_FOR_GPU = 209,
  HIP_ERROR_ILLEGAL_ADDRESS = 700,
  HIP_ERROR_ASSERT = 710,
  HIP_ERROR_LAUNCH_FAILURE = 719,
};

enum { HIP_LIMIT_STACK_SIZE = 0 };

// X(result, name, parameters)
#define HIP_RUNTIME_FUNCTIONS(X) \
  X(HipError, hipInit, (unsigned flags)) \
  X(const char *, hipGetErrorName, (HipError)) \
  X(HipError, hipSetDevice, (int device)) \
  X(HipError, hipDeviceGetName, (char *name, int size, int device)) \
  X(HipError, hipGetDeviceProperties, (void *properties, int device)) \
  X(HipError, hipDeviceSetLimit, (int limit, size_t value)) \
  X(HipError, hipDeviceSynchronize, (void)) \
  X(HipError, hipModuleLoadData, (Module **, const void *image)) \
  X(HipError, hipModuleUnload, (Module *)) \
  X(HipError, hipModuleGetFunction, (void **function, Module *, const char *name)) \
  X(HipError, hipMalloc, (DeviceAddress *, size_t)) \
  X(HipError, hipFree, (DeviceAddress)) \
  X(HipError, hipMemcpyHtoD, (DeviceAddress, const void *, size_t)) \
  X(HipError, hipMemcpyDtoH, (void *, DeviceAddress, size_t)) \
  X(HipError, hipModuleLaunchKernel, \
    (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, \
     unsigned block_z, unsigned shared_bytes, void *stream, void **arguments, void **extra))

#define RUNTIME_MEMBER(Result, name, parameters) Result(*name) parameters;
typedef struct {
  HIP_RUNTIME_FUNCTIONS(RUNTIME_MEMBER)
} HipRuntime;

// Returns NULL, or why the runtime cannot be used.
const char *load_hip_runtime(HipRuntime *);
