#define THREAD_FUNCTION __device__ inline
#include "workloads.h"

#define WORKLOAD_KERNEL(name) \
  extern "C" __global__ void k_##name(const unsigned *in, unsigned *out) { \
    name(blockIdx.x * blockDim.x + threadIdx.x, in, out); \
  }
WORKLOADS(WORKLOAD_KERNEL)
