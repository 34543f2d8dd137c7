// The operands of a matrix product as plain values, drawn for one of the trials of matrix_product.h.
#pragma once

#include "suite/cases/matrix_product.h"

// Each dot product reads consecutive values: `a` and `c` are row-major, and `b` is column-major.
typedef struct {
  double *a, *b, *c;
} MatrixValues;

enum { TRIAL_EXACT, TRIAL_EDGES, TRIAL_BOUNDED };

static inline int kind_of_trial(const Trial *trial, const MatrixProduct *product) {
  return product->always_exact ? TRIAL_EXACT : trial->index;
}

static inline DotFormat dot_format(const MatrixProduct *product) {
  return (DotFormat){product->a.type, product->b.type,       product->c.type,
                     product->d.type, product->accumulation, product->rounding};
}

MatrixValues draw_matrix_values(Trial *, const MatrixProduct *);
void free_matrix_values(MatrixValues);
