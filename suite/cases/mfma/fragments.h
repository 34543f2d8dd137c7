// Where the elements of an MFMA's matrices lie among the lanes, after AMD's matrix instruction calculator. Buffers hold
// fragments lane after lane. The instruction's blocks are the diagonal of one large product, whose other elements are
// not stored.
#pragma once

#include "suite/cases/case.h"
#include "suite/cases/matrix_product.h"

enum { CDNA_LANES = 64 };

typedef struct {
  Type a, b, sum;
  unsigned side, depth, blocks;
} MfmaShape;

// The index of an element of A or B. `line` is its row of A or its column of B, counted through all the blocks.
size_t factor_index(const MfmaShape *, size_t line, size_t k);
// The index of an element of C or D, or NOT_STORED.
size_t sum_index(const MfmaShape *, size_t row, size_t column);

// For one wave. `place` is left to the caller.
MatrixProduct mfma_product(const MfmaShape *);
// In place of prepare_matrix_product(): no AMD executor is known to give a GPU's very bits.
void prepare_amd_product(Trial *, unsigned threads, const MatrixProduct *);
