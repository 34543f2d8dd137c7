// CUDA's integer intrinsics.
#include "elementwise.cuh"

#include "intrinsic.def"
