// CUDA's conversion intrinsics.
#include "elementwise.cuh"

#include "intrinsic.def"
