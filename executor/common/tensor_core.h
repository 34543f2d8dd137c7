// How NVIDIA's tensor cores accumulate floating-point products. A dot product is a chain of blocks. In each, the
// products are formed exactly, aligned with the running sum to the largest exponent among them, truncated, and added
// exactly; the total is then truncated to f32, or rounded to nearest f16. Values are held as doubles, in which all
// of this is exact. docs/tensor-cores.md says which parts have been confirmed on which hardware.
#pragma once

#include "executor/common/soft.h"

typedef struct {
  unsigned block;   // products that are added in one step
  int aligned_bits; // fraction bits that each term keeps, below the block's largest exponent
  int sum_bits;     // fraction bits that an f32 total keeps
} TensorCore;

// The core that multiplies `input` on an architecture such as 90. On sm_90, only wgmma reaches the fp8 core.
TensorCore tensor_core(unsigned sm, const SoftFormat *input);

enum { TENSOR_STRIP = 8, TENSOR_MAX_B_ROWS = 256 };

// d += a · b, all row-major.
typedef struct {
  unsigned m, n, k; // n is a multiple of TENSOR_STRIP; k counts the stored elements in a row of a
  unsigned b_rows;  // k, unless a is sparse
  const double *a, *b;
  const uint8_t *b_row_of; // for each element of a, the row of b that it multiplies; NULL if a is dense
  double *d;
  const SoftFormat *a_format, *b_format, *d_format; // the last is f32 or f16
} TensorProduct;

void tensor_core_multiply(TensorCore, const TensorProduct *);

static inline unsigned tensor_b_row(const TensorProduct *product, unsigned row, unsigned i) {
  return product->b_row_of ? product->b_row_of[row * product->k + i] : i;
}

// soft_to_double() and its inverse, faster, for a batch of values. The inverse is for accumulators: it takes only
// values that the format holds, or a NaN.
enum { TENSOR_BATCH = 32 };
void tensor_decode(const SoftFormat *, const uint64_t *restrict bits, double *restrict values);
void tensor_encode(const SoftFormat *, const double *restrict values, uint64_t *restrict bits);
