// Device code that is linked across files: functions and variables, and names that each file keeps to itself.
//
// BUILD-MODE: once-per-toolchain, relocatable
// ADDITIONAL_SOURCES: Inputs/other_file.cu
#include "Inputs/other_file.cuh"

__device__ int defined_in_main = 100;
static __device__ int own = 1;
static __device__ __noinline__ const char *file_name() { return "main"; }

__global__ void in_main(int value) {
  printf("%s: %d %d %d %d\n", file_name(), add_from_other(value), defined_in_other[1], own++, count_calls<int>());
}

int main() {
  in_main<<<1, 1>>>(5);
  launch_in_other();
  const int replacement = 70;
  cudaMemcpyToSymbol(defined_in_other, &replacement, sizeof replacement, sizeof(int));
  in_main<<<1, 1>>>(6);
  return finish();
}
