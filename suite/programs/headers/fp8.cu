// cuda_fp8.h, on the host and on the device: rounding, and saturation at the largest finite value.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17, c++20
#include <cuda_fp8.h>

#include "../Inputs/support.cuh"

__host__ __device__ void convert(float near, float huge) {
  printf("%g %g %g %g\n", (float)__nv_fp8_e4m3(near), (float)__nv_fp8_e5m2(near), (float)__nv_fp8_e4m3(huge),
         (float)__nv_fp8_e5m2(huge));
}

__global__ void convert_on_device(float near, float huge) { convert(near, huge); }

int main() {
  convert(1.1f, 1e6f);
  convert_on_device<<<1, 1>>>(1.1f, 1e6f);
  return finish();
}
