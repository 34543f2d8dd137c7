// Every dense MFMA. The modifiers make several elements of A or B share one place.
#include "suite/cases/mfma/fragments.h"

typedef enum { USE_plain, USE_from_zero, USE_chained, USE_odd_lanes, USE_negated } Use;

typedef struct {
  MfmaShape shape;
  Use use;
  unsigned cbsz, abid, blgp;
} DenseForm;

static size_t place_a(const DenseForm *form, size_t row, size_t k) {
  size_t side = form->shape.side, block = row / side, lender = block - block % (1U << form->cbsz) + form->abid;
  return factor_index(&form->shape, lender * side + row % side, k);
}

static size_t place_b(const DenseForm *form, size_t column, size_t k) {
  // For each blgp, the quarter of the wave from which each quarter takes its values.
  static const size_t quarters[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                        {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
  const MfmaShape *shape = &form->shape;
  size_t index = factor_index(shape, column, k), quarter = shape->side * shape->blocks * shape->depth / 4;
  return quarters[form->use == USE_negated ? 0 : form->blgp][index / quarter] * quarter + index % quarter;
}

static size_t place(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  (void)trial;
  const DenseForm *form = product->context;
  size_t depth = form->shape.depth, fragments = product->m * depth;
  if (matrix == MATRIX_a) return column / depth * fragments + place_a(form, row, column % depth);
  if (matrix == MATRIX_b) return row / depth * fragments + place_b(form, column, row % depth);
  if (matrix == MATRIX_d && form->use == USE_odd_lanes && column % 2 == 0) return NOT_STORED;
  return sum_index(&form->shape, row, column);
}

static void prepare_dense(Trial *trial, const void *parameters) {
  const DenseForm *form = parameters;
  MatrixProduct product = mfma_product(&form->shape);
  product.place = place;
  product.context = form;
  if (form->use == USE_from_zero) product.addend = ADDEND_NONE;
  if (form->use == USE_chained) product.k *= 2;
  prepare_amd_product(trial, CDNA_LANES, &product);
}

#define MFMA(suffix, use, more_features, cbsz, abid, blgp, built_in, renamed, needs, A, B, Sum, side, depth, blocks) \
  {.kernel = #built_in #suffix, \
   .features = needs more_features, \
   .instructions = "v_mfma_" #built_in "|v_mfma_" #renamed, \
   .prepare = prepare_dense, \
   .parameters = &(const DenseForm){{TYPE_##A, TYPE_##B, TYPE_##Sum, side, depth, blocks}, USE_##use, cbsz, abid, blgp}, \
   .trials = PRODUCT_TRIALS(TYPE_##Sum)},

static const Case cases[] = {
#include "kernels/mfma/dense.def"
};
DEFINE_CASES(mfma, dense, "cdna", cases);
