// One mma.sync in inline PTX. The case lays out each lane's registers, so a kernel only loads, multiplies and stores.
#include "mma/inline_ptx.cuh"

#include "mma/dense.def"

DENSE_FORMS(DENSE_KERNEL)

#define DIVERGENT_KERNEL(input, accumulator, m, k, modifier, counts, feature, pattern) \
  KERNEL(divergent_##input##_##pattern, \
         (volatile u32 *marks, FRAGMENT_PARAMETERS(accumulator, input, accumulator, counts)), \
         const unsigned lane = threadIdx.x; \
         auto result = c[lane]; \
         USE_##pattern(MULTIPLY_ASM(MMA_TEXT("", m, k, row, col, "", accumulator, input, input, accumulator, modifier), \
                                    accumulator, input, accumulator, counts, result.at, a[lane].at, b[lane].at, \
                                    result.at, NO_TAIL, ()), \
                       d[lane] = result))

DIVERGENT_FORMS(DIVERGENT_KERNEL)
