// CUDA's floating-point intrinsics.
#include "elementwise.cuh"

#include "intrinsic.def"
