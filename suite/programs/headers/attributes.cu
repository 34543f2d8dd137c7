// Attributes and feature macros that both compilers document have their effect.
//
// BUILD-MODE: once-per-toolchain, werror
// CHECK-CODE: call_apart call
#include "../Inputs/support.cuh"

#if !defined(__CUDACC__) || CUDART_VERSION < 12000
#error "__CUDACC__ or CUDART_VERSION is missing"
#endif

struct __align__(16) Aligned {
  char value;
};
static_assert(alignof(Aligned) == 16 && sizeof(Aligned) == 16);

__device__ __noinline__ int apart(int value) { return value * 3; }
__device__ __forceinline__ int in_place(const int *__restrict__ value) { return *value + 1; }
__global__ void call_apart(int *value) { *value = apart(in_place(value)); }

__global__ void __launch_bounds__(64) bounded() {}

__host__ __device__ int architecture() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}

__global__ void report_architecture(int *value) { *value = architecture(); }

int main() {
  int *values = managed<int>(2);
  call_apart<<<1, 1>>>(values);
  report_architecture<<<1, 1>>>(values + 1);
  if (finish()) return 1;
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, bounded);
  printf("%d\n", values[0]);
  printf("__CUDA_ARCH__: %d on the host, %s on the device\n", architecture(),
         values[1] == attributes.ptxVersion * 10 ? "the target" : "something else");
  bounded<<<1, 65>>>();
  printf("at most %d threads: 65 are %s\n", attributes.maxThreadsPerBlock,
         cudaGetLastError() == cudaSuccess ? "launched" : "refused");
  return finish();
}
