// Puts the four matrices of a WMMA product where its storage says (forms.def), whichever spelling then multiplies
// them. That spelling finds each at x_tile, with the stride x_stride.
#pragma once

#include "warpcheck.cuh"

#include "wmma/forms.def"

// The compiler must forget what it knows of the value.
__device__ inline u64 *opaque(u64 *pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

__device__ inline unsigned opaque(unsigned value) {
  asm("" : "+r"(value));
  return value;
}

// The first warps do the copying and the last one multiplies, so both barriers are needed.
__device__ __forceinline__ void copy_tile(bool inward, u64 *tile, u64 *dense, unsigned lines, unsigned line_words,
                                          unsigned stride_words) {
  const unsigned word = threadIdx.x, words = lines * line_words;
  if (words < STAGING_THREADS && word >= words) return;
  u64 *in_tile = &tile[word / line_words * stride_words + word % line_words];
  if (inward)
    *in_tile = dense[word];
  else
    dense[word] = *in_tile;
}

#define DESCRIBE(x, matrix, type, layout, rows, columns, storage) \
  enum : unsigned { \
    x##_lines = rows * columns / LINE_##layout(rows, columns), \
    x##_line_bits = LINE_##layout(rows, columns) * BITS_##type, \
    x##_stride_bits = STRIDE_BITS_##storage(matrix, LINE_##layout(rows, columns) * BITS_##type), \
    x##_elements_apart = x##_stride_bits / BITS_##type \
  }; \
  PLACE_##storage(x)

#define PLACE_global(x) \
  u64 *const x##_tile = x; \
  const unsigned x##_stride = x##_elements_apart
#define PLACE_generic(x) \
  u64 *const x##_tile = opaque(x); \
  const unsigned x##_stride = opaque(x##_elements_apart)
#define PLACE_cta(x) __shared__ __align__(32) u64 x##_tile[x##_lines * x##_stride_bits / 64]
#define PLACE_shared(x) \
  PLACE_cta(x); \
  const unsigned x##_stride = x##_elements_apart

#define COPY_TILE(inward, x) copy_tile(inward, x##_tile, x, x##_lines, x##_line_bits / 64, x##_stride_bits / 64)

#define RUN_global(...) __VA_ARGS__
#define RUN_generic(...) __VA_ARGS__
#define RUN_shared(...) \
  COPY_TILE(true, a); \
  COPY_TILE(true, b); \
  COPY_TILE(true, c); \
  __syncthreads(); \
  if (threadIdx.x >= STAGING_THREADS - WAVE_SIZE) { \
    __VA_ARGS__; \
  } \
  __syncthreads(); \
  COPY_TILE(false, d)
#define RUN_cta RUN_shared

// PRODUCT is the spelling, and takes a form as forms.def gives it.
#define WMMA_KERNEL(PRODUCT, prefix, m, n, k, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage) \
  KERNEL(WMMA_NAME(prefix, m, n, k, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage), \
         (u64 *a, u64 *b, u64 *c, u64 *d), \
         DESCRIBE(a, 0, input, of_a, m, k, storage); \
         DESCRIBE(b, 1, input, of_b, k, n, storage); \
         DESCRIBE(c, 2, c_type, of_c, m, n, storage); \
         DESCRIBE(d, 3, d_type, of_d, m, n, storage); \
         RUN_##storage(PRODUCT(m, n, k, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage)))
