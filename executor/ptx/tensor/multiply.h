// What mma and wmma.mma share. Their decoders fill in a Multiply. One handler then unpacks the fragments into whole
// matrices of doubles, applies the instruction's arithmetic, and packs the result.
#pragma once

#include "executor/common/tensor_core.h"
#include "executor/ptx/tensor/fragment.h"
#include "executor/ptx/tensor/syntax.h"

enum { MAX_MATRIX_ELEMENTS = WARP_SIZE * MAX_FRAGMENT_ELEMENTS };

typedef struct {
  PtxType type;
  Fragment fragment;
  Encoding encoding;
} MatrixOperand;

typedef struct Multiply Multiply;
typedef void Arithmetic(const Multiply *, const TensorProduct *);

struct Multiply {
  Shape shape; // of the matrices as unpacked: k counts the rows of B, and for b1 it counts words
  MatrixOperand d, a, b, c;
  Arithmetic *arithmetic;
  TensorCore core;
  SoftRounding rounding;
  bool saturates, exclusive_or;
  bool four_products; // m8n8k4 in f16: the four A are stacked, and so are the four B

  bool sparse, ordered_metadata;
  unsigned sparsity_selector;

  unsigned scale_count; // for each row of A and column of B; 0 without .block_scale
  PtxType scale_type;
};

// Takes the shape, .sync and .aligned.
Multiply *begin_multiply(Decoder *);
// Takes the types of D, A and B, and the modifiers of the arithmetic that they usually have.
void take_product_types(Decoder *, Multiply *, bool inputs_named);
// The same, and then the type of C.
void take_multiply_types(Decoder *, Multiply *, bool inputs_named);
// Takes d, a, b and c, once their fragments are laid out.
Handler *take_multiply_operands(Decoder *, Multiply *);

// arithmetic.c
Arithmetic multiply_integers, multiply_bits, multiply_doubles, multiply_on_tensor_core;
Arithmetic multiply_fp8_as_halves, multiply_without_tensor_core;

// selectors.c. `operands` are those after c.
void select_sparse_rows(Warp *, const Multiply *, const PtxOperand *metadata, uint8_t *b_row_of);
void apply_scales(Warp *, const Multiply *, const PtxOperand *operands, double *a, double *b);
