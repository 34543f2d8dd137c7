// CUTLASS as many projects build it with clang: without the __CUDACC_VER_* macros that its own CMake passes.
#include "warpcheck.cuh"

#include "cutlass/b1_step.cuh"
