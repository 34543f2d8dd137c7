// A GEMM in which each block is one warp, and keeps a tile of accumulators in registers while it steps through k.
// A and the accumulators are row-major, and B is column-major.
#pragma once

#include "wmma/api.cuh"

// A step supplies the fragments and their operations. This one uses nvcuda::wmma.
#define API_STEP(rows, columns, depth, input, accumulator, modifier) \
  struct Step { \
    enum : int { m = rows, n = columns, k = depth, bits = BITS_##input }; \
    typedef MEMORY_TYPE(input) Input; \
    typedef MEMORY_TYPE(accumulator) Output; \
    typedef A_FRAGMENT(rows, columns, depth, input, row) A; \
    typedef B_FRAGMENT(rows, columns, depth, input, col) B; \
    typedef ACCUMULATOR(rows, columns, depth, accumulator) C; \
    static __device__ void load_a(A &a, const u8 *at, int stride) { wmma::load_matrix_sync(a, (const Input *)at, stride); } \
    static __device__ void load_b(B &b, const u8 *at, int stride) { wmma::load_matrix_sync(b, (const Input *)at, stride); } \
    static __device__ void load_c(C &c, const Output *at, int stride) { \
      wmma::load_matrix_sync(c, at, stride, wmma::mem_row_major); \
    } \
    static __device__ void multiply(C &c, const A &a, const B &b) { API_MMA##modifier(c, a, b, c); } \
    static __device__ void store(Output *at, const C &c, int stride) { \
      wmma::store_matrix_sync(at, c, stride, wmma::mem_row_major); \
    } \
  }

template <typename Step, int n, int k, int warp_m, int warp_n>
__device__ void warp_tiled_gemm(const u8 *a, const u8 *b, const void *c, void *d) {
  typedef typename Step::Output Output;
  constexpr int rows = warp_m / Step::m, columns = warp_n / Step::n;
  constexpr int line_bytes = k * Step::bits / 8, step_bytes = Step::k * Step::bits / 8;
  const int top = blockIdx.y * warp_m, left = blockIdx.x * warp_n;

  typename Step::C sums[rows][columns];
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      Step::load_c(sums[i][j], (const Output *)c + (top + i * Step::m) * n + left + j * Step::n, n);

#pragma unroll 1
  for (int offset = 0; offset != line_bytes; offset += step_bytes) {
    typename Step::B b_fragments[columns];
    for (int j = 0; j < columns; j++) Step::load_b(b_fragments[j], b + (left + j * Step::n) * line_bytes + offset, k);
    for (int i = 0; i < rows; i++) {
      typename Step::A a_fragment;
      Step::load_a(a_fragment, a + (top + i * Step::m) * line_bytes + offset, k);
      for (int j = 0; j < columns; j++) Step::multiply(sums[i][j], a_fragment, b_fragments[j]);
    }
  }

  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      Step::store((Output *)d + (top + i * Step::m) * n + left + j * Step::n, sums[i][j], n);
}
