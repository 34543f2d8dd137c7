// D = A·B + C through square tiles in shared memory, one thread an element. The sizes come at run time and are no
// multiple of the tile, so the edges of every matrix are guarded.
#include "warpcheck.cuh"

#include "simt/gemm.def"
#include "simt/half.cuh"

enum Layout { row, col };

// Rows, columns and terms are all numbered from `first`. The others are one past the last of each.
struct Bounds {
  unsigned first, m, n, k;
};

// Integer sums wrap, which only unsigned arithmetic may do.
template <class T> struct Arithmetic {
  typedef T type;
};
template <> struct Arithmetic<s32> {
  typedef u32 type;
};

__device__ inline unsigned place(unsigned first, unsigned line_end, unsigned line, unsigned i) {
  return (line - first) * (line_end - first) + (i - first);
}

template <class Sum, Layout layout, class T>
__device__ Sum element_or_zero(const T *matrix, unsigned first, unsigned y_end, unsigned x_end, unsigned y,
                               unsigned x) {
  if (y >= y_end || x >= x_end) return Sum(0);
  return Sum(matrix[layout == row ? place(first, x_end, y, x) : place(first, y_end, x, y)]);
}

template <Layout a_layout, Layout b_layout, unsigned tile, class Factor, class Stored>
__device__ void tiled_gemm(Bounds bounds, const Factor *a, const Factor *b, const Stored *c, Stored *d) {
  typedef typename Arithmetic<Stored>::type Sum;
  __shared__ Sum a_tile[tile][tile], b_tile[tile][tile];
  unsigned first = bounds.first, m = bounds.m, n = bounds.n, k_end = bounds.k;
  unsigned y = first + blockIdx.y * tile + threadIdx.y, x = first + blockIdx.x * tile + threadIdx.x;
  Sum sum = element_or_zero<Sum, row>(c, first, m, n, y, x);
#pragma unroll 1
  for (unsigned k = first; k < k_end; k += tile) {
    a_tile[threadIdx.y][threadIdx.x] = element_or_zero<Sum, a_layout>(a, first, m, k_end, y, k + threadIdx.x);
    b_tile[threadIdx.y][threadIdx.x] = element_or_zero<Sum, b_layout>(b, first, k_end, n, k + threadIdx.y, x);
    __syncthreads();
    for (unsigned i = 0; i < tile; i++) sum += a_tile[threadIdx.y][i] * b_tile[i][threadIdx.x];
    __syncthreads();
  }
  if (y < m && x < n) d[place(first, n, y, x)] = Stored(sum);
}

#define GEMM_KERNEL(Factor, Sum, a_layout, b_layout, tile) \
  KERNEL(Factor##_##a_layout##_##b_layout##_tile##tile, \
         (Bounds bounds, const Factor *a, const Factor *b, const Sum *c, Sum *d), \
         tiled_gemm<a_layout, b_layout, tile>(bounds, a, b, c, d))
SIMT_GEMMS(GEMM_KERNEL)
