// mma.h: one tile's product, on the tensor cores.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17, c++20
// REQUIRES: sm_70+
// CHECK-CODE: multiply wmma.mma
#include <mma.h>

#include "../Inputs/support.cuh"

namespace wmma = nvcuda::wmma;
constexpr int side = 16;

__global__ void multiply(const __half *a, const __half *b, float *d) {
  wmma::fragment<wmma::matrix_a, side, side, side, __half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, side, side, side, __half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, side, side, side, float> sum;
  wmma::load_matrix_sync(left, a, side);
  wmma::load_matrix_sync(right, b, side);
  wmma::fill_fragment(sum, 0.5f);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(d, sum, side, wmma::mem_row_major);
}

int main() {
  __half *a = managed<__half>(side * side), *b = managed<__half>(side * side);
  float *d = managed<float>(side * side);
  for (int i = 0; i < side * side; i++) {
    a[i] = __float2half((float)(i / side));
    b[i] = __float2half((float)(i % side + 1));
  }
  multiply<<<1, 32>>>(a, b, d);
  if (finish()) return 1;
  printf("%g %g %g\n", d[1], d[side], d[side * side - 1]); // 16 * row * (column + 1) + 0.5
}
