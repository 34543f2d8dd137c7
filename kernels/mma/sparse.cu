// One mma.sp in inline PTX, with each sparsity selector that its shape allows.
#include "mma/inline_ptx.cuh"

#include "mma/sparse.def"

#define SPARSE_KERNEL(a_type, b_type, accumulator, k, modifier, counts, feature, variant, selector) \
  KERNEL(SPARSE_NAME(a_type, b_type, accumulator, k, modifier, variant, selector), \
         (const u32 *metadata, FRAGMENT_PARAMETERS(accumulator, a_type, accumulator, counts)), \
         MULTIPLY_FRAGMENTS(SPARSE_TEXT(a_type, b_type, accumulator, k, modifier, variant), accumulator, a_type, \
                            accumulator, counts, SPARSE_TAIL, (, "r"(metadata[lane]), "n"(selector))))
#define SPARSE_TAIL(metadata, selector, ...) ", %" #metadata ", %" #selector

SPARSE_FORMS(SPARSE_KERNEL)
