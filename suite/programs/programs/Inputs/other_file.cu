// The second file of separate_compilation.cu.
#include "other_file.cuh"

__constant__ int defined_in_other[2] = {20, 30};
static __device__ int own = 50;
static __device__ __noinline__ const char *file_name() { return "other"; }

__device__ int add_from_other(int value) { return value + defined_in_main; }

__global__ void in_other() { printf("%s: %d %d %d\n", file_name(), defined_in_main++, own++, count_calls<int>()); }

void launch_in_other() { in_other<<<1, 1>>>(); }
