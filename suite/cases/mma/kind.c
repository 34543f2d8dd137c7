// mma with a .kind. Scales are small integers, so the exact trial stays exact. Every byte of every lane holds one, and
// each trial draws its own selectors.
#include "suite/cases/mma/fragments.h"

#include "kernels/mma/kind.def"

#include <math.h>

enum { SCALE_BITS = 3, UE8M0_BIAS = 127, BYTES = 4 };

typedef enum { SCALE_none, SCALE_ue8m0, SCALE_ue4m3 } ScaleType;

typedef struct {
  Sparsity sparsity; // first, for place_sparse()
  TensorForm form;
  bool sparse, in_bytes;
  ScaleType scale_type;
  size_t scales_a_line;
} KindForm;

static double scale_of(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  const KindForm *kind = product->context;
  const Buffer *scales = &trial->buffers[kind->sparse + matrix], *selectors = &trial->buffers[kind->sparse + 2];
  size_t first_byte = get_bits(selectors, 2 * matrix), thread = get_bits(selectors, 2 * matrix + 1);
  size_t lane = matrix == MATRIX_a ? row % QUADS * QUAD + 2 * thread + row / QUADS : column * QUAD + thread;
  size_t part = (matrix == MATRIX_a ? column : row) * kind->scales_a_line / product->k;
  uint64_t bits = get_bits(scales, lane * BYTES + first_byte + part);
  return kind->scale_type == SCALE_ue4m3 ? number_value(TYPE_e4m3, bits) : ldexp(1, (int)bits - UE8M0_BIAS);
}

static void add_scales(Trial *trial, const char *name, ScaleType type) {
  Buffer *scales = add_buffer(trial, name, ROLE_INPUT, TYPE_u8, LANES * BYTES);
  for (size_t i = 0; i < scales->count; i++) {
    if (type == SCALE_ue4m3)
      set_bits(scales, i, number_bits(TYPE_e4m3, (double)random_between(&trial->random, 1, 1 << SCALE_BITS)));
    else
      set_bits(scales, i, UE8M0_BIAS + random_between(&trial->random, 0, SCALE_BITS));
  }
}

static void add_selectors(Trial *trial, size_t scales_a_line) {
  Buffer *selectors = add_buffer(trial, "selectors", ROLE_INPUT, TYPE_u16, 4);
  for (Matrix matrix = MATRIX_a; matrix <= MATRIX_b; matrix++) {
    set_bits(selectors, 2 * matrix, random_below(&trial->random, BYTES / scales_a_line) * scales_a_line);
    set_bits(selectors, 2 * matrix + 1, random_below(&trial->random, matrix == MATRIX_a ? QUAD / 2 : QUAD));
  }
}

static void prepare_kind(Trial *trial, const void *parameters) {
  const KindForm *kind = parameters;
  MatrixProduct product = tensor_product(&kind->form);
  if (kind->in_bytes && product.a.type == TYPE_e2m1) product.a.type = TYPE_e2m1_byte;
  if (kind->in_bytes && product.b.type == TYPE_e2m1) product.b.type = TYPE_e2m1_byte;
  product.accumulation = ACCUMULATE_TENSOR; // only sm_89 cuts fp8 terms short
  product.place = kind->sparse ? place_sparse : place_dense;
  product.context = kind;
  if (kind->sparse) add_sparsity_metadata(trial, product.a.type, true);
  if (kind->scale_type != SCALE_none) {
    add_scales(trial, "a_scales", kind->scale_type);
    add_scales(trial, "b_scales", kind->scale_type);
    add_selectors(trial, kind->scales_a_line);
    product.scale = scale_of;
    product.scale_bits = SCALE_BITS;
  }
  prepare_matrix_product(trial, &product);
}

#define IS_SPARSE_dense false
#define IS_SPARSE_sparse true
#define IN_BYTES_f8f6f4 true
#define IN_BYTES_mxf8f6f4 true
#define IN_BYTES_mxf4 false
#define IN_BYTES_mxf4nvf4 false
#define SCALES_unscaled(kind) 0
#define SCALES_implied(kind) (IN_BYTES_##kind ? 1 : 2)
#define SCALES_1X(kind) 1
#define SCALES_2X(kind) 2
#define SCALES_4X(kind) 4

#define KIND_CASE(a, b, accumulator, density, k, kind, vector, scale, counts, feature) \
  {TEXT_OF(KIND_NAME(a, b, accumulator, density, kind, vector, scale)), \
   feature, \
   KIND_TEXT(a, b, accumulator, density, k, kind, vector, scale), \
   IN_BYTES_##kind ? "QMMA" : "OMMA", \
   prepare_kind, \
   &(const KindForm){{0, true}, \
                     TENSOR_FORM(16, 8, k, a, b, accumulator, accumulator, , 0), \
                     IS_SPARSE_##density, \
                     IN_BYTES_##kind, \
                     SCALE_##scale, \
                     SCALES_##vector(kind)}, \
   FLOAT_PRODUCT_TRIALS},

static const Case cases[] = {KIND_FORMS(KIND_CASE)};
DEFINE_CASES(mma, kind, "cuda", cases);
