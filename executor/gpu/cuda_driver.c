#include "executor/gpu/cuda_driver.h"

#include <dlfcn.h>

const char *load_cuda_driver(CudaDriver *driver) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) return "there is no NVIDIA driver (libcuda.so.1)";
#define LOAD_FUNCTION(name, suffix, parameters) \
  *(void **)&driver->name = dlsym(library, #name #suffix); \
  if (!driver->name) return "the NVIDIA driver is too old: it lacks " #name;
  CUDA_DRIVER_FUNCTIONS(LOAD_FUNCTION)
  return NULL;
}
