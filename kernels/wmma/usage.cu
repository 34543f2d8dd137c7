// nvcuda::wmma as programs use it: filled fragments, access to elements, GEMMs, and results that few lanes want.
#include "wmma/fill.cuh"
#include "wmma/gemm.cuh"

#include "wmma/usage.def"

#define FILL_KERNELS(m, n, k, input, accumulator) \
  FILL_KERNEL(USAGE_NAME(fill_a, m, n, k, input, accumulator), fill_a, m, n, k, input, accumulator, ) \
  FILL_KERNEL(USAGE_NAME(fill_b, m, n, k, input, accumulator), fill_b, m, n, k, input, accumulator, ) \
  FILL_KERNEL(USAGE_NAME(fill_c, m, n, k, input, accumulator), fill_c, m, n, k, input, accumulator, )
FRAGMENT_KINDS(FILL_KERNELS)

// An epilogue: the same operation on every element, whichever it is. D is the difference, in the other layout.
#define ELEMENTS_KERNEL(m, n, k, input, accumulator) \
  KERNEL(USAGE_NAME(elements, m, n, k, input, accumulator), \
         (const void *a, const void *b, MEMORY_TYPE(accumulator) *d), \
         ACCUMULATOR(m, n, k, accumulator) a_fragment, b_fragment; \
         LOAD(a, accumulator, n, wmma::mem_row_major); \
         LOAD(b, accumulator, n, wmma::mem_row_major); \
         for (int i = 0; i < a_fragment.num_elements; i++) a_fragment.x[i] -= b_fragment.x[i]; \
         wmma::store_matrix_sync(d, a_fragment, m, wmma::mem_col_major))
ACCUMULATOR_KINDS(ELEMENTS_KERNEL)

#define GEMM_KERNEL(m, n, k, input, accumulator) \
  KERNEL(USAGE_NAME(gemm, m, n, k, input, accumulator), (const u8 *a, const u8 *b, const void *c, void *d), \
         API_STEP(m, n, k, input, accumulator, ); \
         warp_tiled_gemm<Step, GEMM_STEPS * n, GEMM_STEPS * k, GEMM_WARP_STEPS * m, GEMM_WARP_STEPS * n>(a, b, c, d))
FRAGMENT_KINDS(GEMM_KERNEL)

// Which element a lane holds is unspecified, so in these all the elements are equal.
#define DIVERGENT_KERNEL(m, n, k, input, accumulator, modifier, pattern) \
  KERNEL(divergent_mma_##input##_##accumulator##_##pattern, \
         (volatile u32 *marks, const void *a, const void *b, const void *c, MEMORY_TYPE(accumulator) *d), \
         DECLARE_FRAGMENTS(m, n, k, input, accumulator); \
         FILL(a, input); \
         FILL(b, input); \
         FILL(c, accumulator); \
         USE_##pattern(API_MMA##modifier(c_fragment, a_fragment, b_fragment, c_fragment), \
                       d[threadIdx.x] = c_fragment.x[0]))
DIVERGENT_FORMS(DIVERGENT_KERNEL)

#define TRANSPOSED_a(m, n, k, type) A_FRAGMENT(m, n, k, type, col)
#define TRANSPOSED_b(m, n, k, type) B_FRAGMENT(m, n, k, type, row)
#define TRANSPOSED_c ACCUMULATOR
#define TRANSPOSED_LOAD_a(m, n, type) LOAD(a, type, m)
#define TRANSPOSED_LOAD_b(m, n, type) LOAD(b, type, n)
#define TRANSPOSED_LOAD_c(m, n, type) LOAD(c, type, m, wmma::mem_col_major)

#define DIVERGENT_LOAD_KERNEL(m, n, k, matrix, type, pattern) \
  KERNEL(divergent_load_##matrix##_##type##_##pattern, \
         (volatile u32 *marks, const void *matrix, MEMORY_TYPE(type) *d), \
         TRANSPOSED_##matrix(m, n, k, type) matrix##_fragment; \
         USE_##pattern(TRANSPOSED_LOAD_##matrix(m, n, type), d[threadIdx.x] = matrix##_fragment.x[0]))
DIVERGENT_LOADS(DIVERGENT_LOAD_KERNEL)
