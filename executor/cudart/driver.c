// Stands where the NVIDIA driver would. Only code that goes around the stand-in runtime gets here, and it would
// otherwise fail obscurely, or run on a real GPU while we say that it ran on the CPU.
#include "executor/cudart/runtime.h"

#define FIRST_CALL(name) \
  EXPORT void name(void) { \
    cannot_run("the program calls the GPU's driver (%s). Most likely the CUDA runtime is linked statically, as is " \
               "nvcc's default: link with nvcc's -cudart shared, or with -lcudart in place of -lcudart_static. Code " \
               "that uses the driver API itself, as cuBLAS does, needs a GPU", #name); \
  }

FIRST_CALL(cuInit)
FIRST_CALL(cuDriverGetVersion)
FIRST_CALL(cuGetProcAddress)
FIRST_CALL(cuGetProcAddress_v2)
FIRST_CALL(cuGetExportTable)
