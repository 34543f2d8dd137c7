// The part of the CUDA driver API that warpcheck uses. It is declared here and loaded with dlopen, so that the worker
// builds with no toolkit and starts on a machine with no driver.
#pragma once

#include "executor/executor.h"

typedef int CUresult;

enum {
  CUDA_SUCCESS = 0,
  CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
  CUDA_ERROR_INVALID_PTX = 218,
  CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
  CUDA_ERROR_ILLEGAL_ADDRESS = 700,
  CUDA_ERROR_ASSERT = 710,
  CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
  CUDA_ERROR_LAUNCH_FAILED = 719,
  CUDA_ERROR_TENSOR_MEMORY_LEAK = 721,
};

enum {
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
  CU_JIT_ERROR_LOG_BUFFER = 5,
  CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
  CU_LIMIT_STACK_SIZE = 0,
};

typedef struct {
  int id;
  union {
    Dim3 cluster;
    uint64_t storage[8];
  } value;
} CUlaunchAttribute;

typedef struct {
  Dim3 grid, block;
  unsigned shared_bytes;
  void *stream;
  CUlaunchAttribute *attributes;
  unsigned attribute_count;
} CUlaunchConfig;

// X(name, suffix of the symbol, parameters)
#define CUDA_DRIVER_FUNCTIONS(X) \
  X(cuInit, , (unsigned flags)) \
  X(cuGetErrorName, , (CUresult, const char **name)) \
  X(cuDeviceGet, , (int *device, int ordinal)) \
  X(cuDeviceGetName, , (char *name, int size, int device)) \
  X(cuDeviceGetAttribute, , (int *value, int attribute, int device)) \
  X(cuDevicePrimaryCtxRetain, , (void **context, int device)) \
  X(cuDevicePrimaryCtxRelease, _v2, (int device)) \
  X(cuCtxSetCurrent, , (void *context)) \
  X(cuCtxSetLimit, , (int limit, size_t value)) \
  X(cuCtxSynchronize, , (void)) \
  X(cuModuleLoadDataEx, , (Module **, const void *image, unsigned count, int *options, void **values)) \
  X(cuModuleUnload, , (Module *)) \
  X(cuModuleGetFunction, , (void **function, Module *, const char *name)) \
  X(cuFuncSetAttribute, , (void *function, int attribute, int value)) \
  X(cuMemAlloc, _v2, (DeviceAddress *, size_t)) \
  X(cuMemFree, _v2, (DeviceAddress)) \
  X(cuMemcpyHtoD, _v2, (DeviceAddress, const void *, size_t)) \
  X(cuMemcpyDtoH, _v2, (void *, DeviceAddress, size_t)) \
  X(cuTensorMapEncodeTiled, , \
    (void *map, int type, uint32_t rank, DeviceAddress, const uint64_t *sizes, const uint64_t *strides, \
     const uint32_t *box, const uint32_t *steps, int interleave, int swizzle, int promotion, int fill)) \
  X(cuTensorMapEncodeIm2col, , \
    (void *map, int type, uint32_t rank, DeviceAddress, const uint64_t *sizes, const uint64_t *strides, \
     const int *lower, const int *upper, uint32_t channels, uint32_t pixels, const uint32_t *steps, int interleave, \
     int swizzle, int promotion, int fill)) \
  X(cuLaunchKernelEx, , (const CUlaunchConfig *, void *function, void **arguments, void **extra))

#define DRIVER_MEMBER(name, suffix, parameters) CUresult(*name) parameters;
typedef struct {
  CUDA_DRIVER_FUNCTIONS(DRIVER_MEMBER)
} CudaDriver;

// Returns NULL, or why the driver cannot be used.
const char *load_cuda_driver(CudaDriver *);
