// What differs between GPU vendors. Portable kernels take the wave size and the collectives from here.
#pragma once

#ifdef __HIP__
#include "hip.cuh"
#else
#define WAVE_SIZE 32
#endif

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
