// CUDA's half, bfloat16 and fp8 types.
#include "elementwise.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "half.def"
