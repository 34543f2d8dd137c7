// D = A·B + C through square tiles in shared memory, one thread an element. The sizes come at run time and are no
// multiple of the tile, so the edges of every matrix are guarded.
#include "warpcheck.cuh"

#include "simt/gemm.def"
#include "simt/half.cuh"

enum Layout { row, col };

struct Sizes {
  unsigned m, n, k;
};

// Integer sums wrap, which only unsigned arithmetic may do.
template <class T> struct Arithmetic {
  typedef T type;
};
template <> struct Arithmetic<s32> {
  typedef u32 type;
};

template <class Sum, Layout layout, class T>
__device__ Sum element_or_zero(const T *matrix, unsigned rows, unsigned columns, unsigned y, unsigned x) {
  return y < rows && x < columns ? Sum(matrix[layout == row ? y * columns + x : x * rows + y]) : Sum(0);
}

template <Layout a_layout, Layout b_layout, unsigned tile, class Factor, class Stored>
__device__ void tiled_gemm(Sizes size, const Factor *a, const Factor *b, const Stored *c, Stored *d) {
  typedef typename Arithmetic<Stored>::type Sum;
  __shared__ Sum a_tile[tile][tile], b_tile[tile][tile];
  unsigned y = blockIdx.y * tile + threadIdx.y, x = blockIdx.x * tile + threadIdx.x;
  Sum sum = element_or_zero<Sum, row>(c, size.m, size.n, y, x);
#pragma unroll 1
  for (unsigned k = 0; k < size.k; k += tile) {
    a_tile[threadIdx.y][threadIdx.x] = element_or_zero<Sum, a_layout>(a, size.m, size.k, y, k + threadIdx.x);
    b_tile[threadIdx.y][threadIdx.x] = element_or_zero<Sum, b_layout>(b, size.k, size.n, k + threadIdx.y, x);
    __syncthreads();
    for (unsigned i = 0; i < tile; i++) sum += a_tile[threadIdx.y][i] * b_tile[i][threadIdx.x];
    __syncthreads();
  }
  if (y < size.m && x < size.n) d[y * size.n + x] = Stored(sum);
}

#define GEMM_KERNEL(Factor, Sum, a_layout, b_layout, tile) \
  KERNEL(Factor##_##a_layout##_##b_layout##_tile##tile, \
         (Sizes size, const Factor *a, const Factor *b, const Sum *c, Sum *d), \
         tiled_gemm<a_layout, b_layout, tile>(size, a, b, c, d))
SIMT_GEMMS(GEMM_KERNEL)
