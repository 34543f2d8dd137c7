// Every form of mma.sp but those with a .kind.
#include "suite/cases/mma/fragments.h"

#include "kernels/mma/sparse.def"

typedef struct {
  TensorForm form;
  Sparsity sparsity;
} SparseForm;

static void prepare_sparse(Trial *trial, const void *parameters) {
  const SparseForm *sparse = parameters;
  MatrixProduct product = tensor_product(&sparse->form);
  product.place = place_sparse;
  product.context = &sparse->sparsity;
  add_sparsity_metadata(trial, product.a.type, sparse->sparsity.ordered);
  prepare_matrix_product(trial, &product);
}

#define ORDERED_sp false
#define ORDERED_ordered true

#define SPARSE_CASE(a, b, accumulator, k, modifier, counts, feature, variant, selector) \
  {TEXT_OF(SPARSE_NAME(a, b, accumulator, k, modifier, variant, selector)), \
   "mma-" #variant feature, \
   SPARSE_TEXT(a, b, accumulator, k, modifier, variant), \
   MACHINE_##a, \
   prepare_sparse, \
   &(const SparseForm){TENSOR_FORM(16, 8, k, a, b, accumulator, accumulator, modifier, 0), {selector, ORDERED_##variant}}, \
   PRODUCT_TRIALS(TYPE_##accumulator)},

static const Case cases[] = {SPARSE_FORMS(SPARSE_CASE)};
DEFINE_CASES(mma, sparse, "cuda", cases);
