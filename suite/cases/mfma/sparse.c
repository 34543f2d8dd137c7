// Every sparse MFMA. The indices are drawn first, in every set, and decide which elements of A exist.
#include "suite/cases/mfma/fragments.h"

typedef struct {
  MfmaShape shape;
  unsigned set;
} SparseForm;

// Each four bits name two of four places, the lesser in the lower two bits.
static void add_indices(Trial *trial) {
  static const unsigned pairs[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
  Buffer *indices = add_buffer(trial, "indices", ROLE_INPUT, TYPE_u4, 8 * CDNA_LANES);
  for (size_t i = 0; i < indices->count; i++)
    set_bits(indices, i, pairs[random_below(&trial->random, COUNT_OF(pairs))]);
}

static size_t place_a(const Trial *trial, const SparseForm *form, size_t row, size_t k) {
  MfmaShape kept = form->shape;
  kept.depth /= 2;
  size_t first = factor_index(&kept, row, k / 4 * 2), items = kept.side * kept.depth / CDNA_LANES;
  uint64_t pair = get_bits(&trial->buffers[0], first / items * 8 + (form->set * items + first % items) / 2);
  return k % 4 == pair % 4 ? first : k % 4 == pair / 4 ? first + 1 : NOT_STORED;
}

static size_t place(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  const SparseForm *form = product->context;
  if (matrix == MATRIX_a) return place_a(trial, form, row, column);
  return matrix == MATRIX_b ? factor_index(&form->shape, column, row) : sum_index(&form->shape, row, column);
}

static void prepare_sparse(Trial *trial, const void *parameters) {
  const SparseForm *form = parameters;
  MatrixProduct product = mfma_product(&form->shape);
  product.least_counts[MATRIX_a] /= 2;
  product.addend = ADDEND_IN_PLACE;
  product.place = place;
  product.context = form;
  add_indices(trial);
  prepare_amd_product(trial, CDNA_LANES, &product);
}

#define SMFMAC(set, built_in, A, B, Sum, side, depth) \
  {.kernel = #built_in "_abid" #set, \
   .instructions = "v_smfmac_" #built_in, \
   .prepare = prepare_sparse, \
   .parameters = &(const SparseForm){{TYPE_##A, TYPE_##B, TYPE_##Sum, side, depth, 1}, set}, \
   .trials = PRODUCT_TRIALS(TYPE_##Sum)},

static const Case cases[] = {
#include "kernels/mfma/sparse.def"
};
DEFINE_CASES(mfma, sparse, "mfma-cdna3", cases);
