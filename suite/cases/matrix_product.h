// The trials of a kernel that computes D = A·B + C, where A is m × k and B is k × n. The kernel's parameters are
// (a, b, c, d), after any buffers that the case added first. Padding holds poison.
//
//   trial   floating point                                          integers
//   0       exact: no step rounds, in any order                     random, with edges
//   1       edges: zeros, subnormals, extremes, infinities, NaN     sums that end near or beyond the limits of D
//   2       bounded (suite/reference/matrix.c derives the bound)
#pragma once

#include "suite/cases/trial.h"
#include "suite/reference/matrix.h"

typedef enum { LAYOUT_row, LAYOUT_col } Layout;
typedef enum { MATRIX_a, MATRIX_b, MATRIX_c, MATRIX_d } Matrix;

typedef struct {
  Type type;
  Layout layout;
  size_t stride; // the leading dimension, in elements; 0 means no padding
} MatrixFormat;

static inline size_t element_index(Layout layout, size_t stride, size_t row, size_t column) {
  return layout == LAYOUT_row ? row * stride + column : column * stride + row;
}

typedef enum {
  ADDEND_APART,
  ADDEND_IN_PLACE, // the kernel takes (a, b, d), and d holds C at first
  ADDEND_NONE,     // the kernel takes (a, b, d), and C is zero
} Addend;

#define NOT_STORED SIZE_MAX

typedef struct MatrixProduct MatrixProduct;
struct MatrixProduct {
  size_t m, n, k;
  MatrixFormat a, b, c, d; // `c` counts only with ADDEND_APART
  Addend addend;
  bool always_exact; // every trial is like trial 0

  Combine combine; // for integers
  bool saturate;
  Accumulation accumulation; // for floating point; all but ACCUMULATE_ROUNDED set Trial.modelled
  Rounding rounding;

  // Where set, this replaces the layouts, as for fragments or swizzled tiles. It gives an element's index in its
  // buffer, which elements may share. NOT_STORED is for an element of A that takes no part, or one of D that the
  // kernel leaves out.
  size_t (*place)(const Trial *, const MatrixProduct *, Matrix, size_t row, size_t column);
  size_t least_counts[4]; // of each Matrix's buffer, where the kernel also loads elements that `place` never names
  // Where set, each element of A and B counts as multiplied by this factor, of at most `scale_bits` bits.
  double (*scale)(const Trial *, const MatrixProduct *, Matrix, size_t row, size_t column);
  int scale_bits;
  const void *context; // for those two; it must outlive the trial
};

// For Case.trials.
enum { INTEGER_PRODUCT_TRIALS = 2, FLOAT_PRODUCT_TRIALS = 3 };
#define PRODUCT_TRIALS(d_type) ((d_type) >= TYPE_e2m1 ? FLOAT_PRODUCT_TRIALS : INTEGER_PRODUCT_TRIALS)

// Serves as Case.prepare for one wave; for any other launch, call it from your own. It copies the MatrixProduct.
void prepare_matrix_product(Trial *, const void *matrix_product);
