// cuda_fp16.h, on the host and on the device.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17, c++20
#include <cuda_fp16.h>

#include "../Inputs/support.cuh"

__global__ void compute(__half a, __half b) {
  __half2 pair = __hfma2(__halves2half2(a, b), __half2half2(b), __half2half2(a));
  printf("%g %g %g %d\n", __half2float(a * b + a), __low2float(pair), __high2float(pair), a < b);
}

int main() {
  printf("%g\n", __half2float(__float2half(2049.0f))); // a tie, which goes to even
  compute<<<1, 1>>>(__float2half(1.5f), __float2half(4.0f));
  return finish();
}
