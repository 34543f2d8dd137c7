// Every dense form of mma but those with a .kind or on single bits, and products that only the odd lanes store.
#include "suite/cases/mma/fragments.h"

#include "kernels/mma/dense.def"

typedef struct {
  TensorForm form;
  unsigned final_mark;
} Divergent;

static size_t place_in_odd_lanes(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row,
                                 size_t column) {
  size_t index = place_dense(trial, product, matrix, row, column), lane = index / (product->m * product->n / LANES);
  return matrix == MATRIX_d && lane % 2 == 0 ? NOT_STORED : index;
}

static void prepare_divergent(Trial *trial, const void *parameters) {
  const Divergent *divergent = parameters;
  MatrixProduct product = tensor_product(&divergent->form);
  product.place = place_in_odd_lanes;
  add_divergence_marks(trial, divergent->final_mark);
  prepare_matrix_product(trial, &product);
}

#define DIVERGENT_CASE(input, accumulator, m, k, modifier, counts, feature, pattern) \
  {"divergent_" #input "_" #pattern, \
   feature, \
   MMA_TEXT("", m, k, row, col, "", accumulator, input, input, accumulator, modifier), \
   MACHINE_##input, \
   prepare_divergent, \
   &(const Divergent){TENSOR_FORM(m, 8, k, input, input, accumulator, accumulator, modifier, 0), FINAL_MARK_##pattern}, \
   2},

static const Case cases[] = {DENSE_FORMS(DENSE_CASE) DIVERGENT_FORMS(DIVERGENT_CASE)};
DEFINE_CASES(mma, dense, "cuda", cases);
