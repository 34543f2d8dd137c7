// cuda_bf16.h, on the host and on the device.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17, c++20
#include <cuda_bf16.h>

#include "../Inputs/support.cuh"

__global__ void compute(__nv_bfloat16 a, float b) {
  __nv_bfloat162 pair = __floats2bfloat162_rn(b, -b);
  printf("%g %g %g\n", __bfloat162float(a * pair.x + a), __low2float(pair), __high2float(pair));
}

int main() {
  printf("%g\n", __bfloat162float(__float2bfloat16(257.0f))); // a tie, which goes to even
  compute<<<1, 1>>>(__float2bfloat16(1.5f), 4.01f);
  return finish();
}
