// A GEMM through LDS tiles and 16 x 16 MFMAs. The sizes come at run time and are no multiple of the tile, so the
// edges of every matrix are guarded.
#include "mfma/types.cuh"

enum Layout { mk, km, kn, nk };
constexpr unsigned SIDE = 16, GROUPS = WAVE_SIZE / SIDE;

struct Sizes {
  unsigned m, n, k;
};

// A lane holds `items` consecutive values of k, and four rows of one column of D.
template <class T> struct Core;
template <> struct Core<f64> {
  static constexpr unsigned items = 1;
  static __device__ unsigned row(unsigned group, unsigned i) { return i * GROUPS + group; }
  template <class Sums> static __device__ Sums step(const f64 *a, const f64 *b, Sums c) {
    return __builtin_amdgcn_mfma_f64_16x16x4f64(*a, *b, c, 0, 0, 0);
  }
};
template <> struct Core<f32> {
  static constexpr unsigned items = 1;
  static __device__ unsigned row(unsigned group, unsigned i) { return group * 4 + i; }
  template <class Sums> static __device__ Sums step(const f32 *a, const f32 *b, Sums c) {
    return __builtin_amdgcn_mfma_f32_16x16x4f32(*a, *b, c, 0, 0, 0);
  }
};
template <> struct Core<f16> : Core<f32> {
  static constexpr unsigned items = 4;
  template <class Sums> static __device__ Sums step(const f16 *a, const f16 *b, Sums c) {
    return __builtin_amdgcn_mfma_f32_16x16x16f16(Lanes_f16<4>{a[0], a[1], a[2], a[3]},
                                                 Lanes_f16<4>{b[0], b[1], b[2], b[3]}, c, 0, 0, 0);
  }
};

// A line is a row of A or a column of B. Neighbouring threads read neighbouring elements.
template <bool k_is_contiguous, unsigned threads, unsigned lines, unsigned depth, class T>
__device__ void load_tile(T (&tile)[lines][depth], const T *matrix, unsigned line_count, unsigned first_line,
                          unsigned k_count, unsigned first_k) {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < lines * depth; i += threads) {
    unsigned y = k_is_contiguous ? i / depth : i % lines, x = k_is_contiguous ? i % depth : i / lines;
    unsigned line = first_line + y, k = first_k + x;
    tile[y][x] =
        line < line_count && k < k_count ? matrix[k_is_contiguous ? line * k_count + k : k * line_count + line] : T(0);
  }
}

template <Layout a_layout, Layout b_layout, unsigned rows, unsigned columns, unsigned depth, unsigned down,
          unsigned across, class T, class Sum>
__device__ void gemm(Sizes size, const T *a, const T *b, const Sum *c, Sum *d) {
  constexpr unsigned threads = down * across * WAVE_SIZE, tall = rows / down / SIDE, wide = columns / across / SIDE;
  __shared__ T a_tile[rows][depth], b_tile[columns][depth];
  const unsigned wave = threadIdx.x / WAVE_SIZE, place = threadIdx.x % SIDE, group = threadIdx.x / SIDE % GROUPS;
  const unsigned top = wave / across * tall * SIDE, left = wave % across * wide * SIDE;

  Vector<Sum, 4> sums[tall * wide] = {};
#pragma unroll 1
  for (unsigned first_k = 0; first_k < size.k; first_k += depth) {
    load_tile<a_layout == mk, threads>(a_tile, a, size.m, blockIdx.y * rows, size.k, first_k);
    load_tile<b_layout == nk, threads>(b_tile, b, size.n, blockIdx.x * columns, size.k, first_k);
    __syncthreads();
    for (unsigned step = 0; step < depth; step += GROUPS * Core<T>::items)
      for (unsigned i = 0, k = step + group * Core<T>::items; i < tall * wide; i++)
        sums[i] = Core<T>::step(&a_tile[top + i / wide * SIDE + place][k], &b_tile[left + i % wide * SIDE + place][k],
                                sums[i]);
    __syncthreads();
  }

  for (unsigned i = 0; i < tall * wide; i++)
    for (unsigned item = 0; item < 4; item++) {
      unsigned y = blockIdx.y * rows + top + i / wide * SIDE + Core<T>::row(group, item);
      unsigned x = blockIdx.x * columns + left + i % wide * SIDE + place;
      if (y < size.m && x < size.n) d[y * size.n + x] = sums[i][item] + c[y * size.n + x];
    }
}

#define GEMM(T, Sum, features, a_layout, b_layout, rows, columns, depth, down, across) \
  KERNEL_WITH(__launch_bounds__(down * across * WAVE_SIZE), T##_##a_layout##_##b_layout##_##rows##x##columns##x##depth, \
              (Sizes size, const T *a, const T *b, const Sum *c, Sum *d), \
              gemm<a_layout, b_layout, rows, columns, depth, down, across>(size, a, b, c, d))
#include "mfma/gemm.def"

// How a library picks its path: the MFMA if the compiler says that it has it, and plain arithmetic if not.
template <class Sums> __device__ Sums product_by_any_means(const f64 *a, const f64 *b, unsigned place, unsigned group) {
  Sums sums = {};
#if __has_builtin(__builtin_amdgcn_mfma_f64_16x16x4f64)
  sums = Core<f64>::step(&a[place * GROUPS + group], &b[place * GROUPS + group], sums);
#else
  for (unsigned item = 0; item < 4; item++)
    for (unsigned k = 0; k < GROUPS; k++)
      sums[item] += a[Core<f64>::row(group, item) * GROUPS + k] * b[place * GROUPS + k];
#endif
  return sums;
}

KERNEL(behind_has_builtin, (const f64 *a, const f64 *b, f64 *d), {
  const unsigned place = threadIdx.x % SIDE, group = threadIdx.x / SIDE;
  const auto sums = product_by_any_means<Lanes_f64<4>>(a, b, place, group);
  for (unsigned item = 0; item < 4; item++) d[Core<f64>::row(group, item) * SIDE + place] = sums[item];
})
