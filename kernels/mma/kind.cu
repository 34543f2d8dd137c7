// One mma with a .kind in inline PTX: 4-, 6- and 8-bit floats, dense or sparse, with or without block scales.
#include "mma/inline_ptx.cuh"

#include "mma/kind.def"

// Each of the two optional groups of operands has its parameters, its text and its bindings.
#define METADATA_PARAMETERS_dense
#define METADATA_PARAMETERS_sparse const u32 *metadata,
#define METADATA_BINDINGS_dense
#define METADATA_BINDINGS_sparse , "r"(metadata[lane])

#define SCALE_PARAMETERS_none
#define SCALE_PARAMETERS_ue8m0 const u32 *a_scales, const u32 *b_scales, const u16 *selectors,
#define SCALE_PARAMETERS_ue4m3 SCALE_PARAMETERS_ue8m0
#define SCALE_BINDINGS_none
#define SCALE_BINDINGS_ue8m0 \
  , "r"(a_scales[lane]), "h"(selectors[0]), "h"(selectors[1]), "r"(b_scales[lane]), "h"(selectors[2]), "h"(selectors[3])
#define SCALE_BINDINGS_ue4m3 SCALE_BINDINGS_ue8m0

#define SCALE_TAIL(data, byte, thread, ...) ", %" #data ", {%" #byte ", %" #thread "}"
#define TAIL_dense_none NO_TAIL
#define TAIL_dense_ue8m0(data, byte, thread, ...) SCALE_TAIL(data, byte, thread, ~) SCALE_TAIL(__VA_ARGS__)
#define TAIL_dense_ue4m3 TAIL_dense_ue8m0
#define TAIL_sparse_none(metadata, ...) ", %" #metadata ", 0"
#define TAIL_sparse_ue8m0(metadata, ...) TAIL_sparse_none(metadata, ~) TAIL_dense_ue8m0(__VA_ARGS__)
#define TAIL_sparse_ue4m3 TAIL_sparse_ue8m0

#define KIND_KERNEL(a_type, b_type, accumulator, density, k, kind, vector, scale, counts, feature) \
  KERNEL(KIND_NAME(a_type, b_type, accumulator, density, kind, vector, scale), \
         (METADATA_PARAMETERS_##density SCALE_PARAMETERS_##scale \
          FRAGMENT_PARAMETERS(accumulator, a_type, accumulator, counts)), \
         MULTIPLY_FRAGMENTS(KIND_TEXT(a_type, b_type, accumulator, density, k, kind, vector, scale), accumulator, \
                            a_type, accumulator, counts, TAIL_##density##_##scale, \
                            (METADATA_BINDINGS_##density SCALE_BINDINGS_##scale)))

KIND_FORMS(KIND_KERNEL)
