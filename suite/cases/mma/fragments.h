// Where the PTX manual puts each element of an mma operand. A buffer holds lane 0's registers, then lane 1's, and so
// on. The functions that return an index serve as MatrixProduct.place.
#pragma once

#include "kernels/mma/spelling.def"
#include "suite/cases/mma/tensor_form.h"

enum { LANES = 32, QUAD = 4, QUADS = LANES / QUAD };

size_t place_dense(const Trial *, const MatrixProduct *, Matrix, size_t row, size_t column);

// The metadata must be the trial's first buffer, and MatrixProduct.context must point to a Sparsity.
size_t place_sparse(const Trial *, const MatrixProduct *, Matrix, size_t row, size_t column);

typedef struct {
  unsigned selector;
  bool ordered;
} Sparsity;

// Every lane gets valid metadata, so that a wrong selector gives a wrong result and not an undefined one.
void add_sparsity_metadata(Trial *, Type a, bool ordered);

void prepare_dense_mma(Trial *, const void *tensor_form);

// For the variants of kernels/mma/dense.def. Since sm_80, ptxas builds m8n8k4 in f16 from scalar arithmetic.
#define DENSE_CASE(a, b, d, c, m, k, a_layout, b_layout, modifier, counts, feature) \
  {TEXT_OF(DENSE_NAME(a, b, d, c, m, k, a_layout, b_layout, modifier)), \
   feature, \
   MMA_TEXT("", m, k, a_layout, b_layout, "", d, a, b, c, modifier), \
   TYPE_##a == TYPE_f16 && m == 8 ? NULL : MACHINE_##a, \
   prepare_dense_mma, \
   &(const TensorForm)TENSOR_FORM(m, 8, k, a, b, c, d, modifier, LAYOUT_##a_layout, LAYOUT_##b_layout), \
   PRODUCT_TRIALS(TYPE_##d)},
