// Places the drawn values in their buffers, and expects of each element of D what the reference says.
#include "suite/cases/matrix_product.h"

#include "suite/cases/matrix_values.h"

#include <math.h>
#include <stdlib.h>

static size_t row_count(const MatrixProduct *product, Matrix matrix) {
  return matrix == MATRIX_b ? product->k : product->m;
}

static size_t column_count(const MatrixProduct *product, Matrix matrix) {
  return matrix == MATRIX_a ? product->k : product->n;
}

static MatrixFormat format_of(const MatrixProduct *product, Matrix matrix) {
  MatrixFormat format = (const MatrixFormat[]){product->a, product->b, product->c, product->d}[matrix];
  if (!format.stride) format.stride = (format.layout == LAYOUT_row ? column_count : row_count)(product, matrix);
  return format;
}

static size_t place(const Trial *trial, Matrix matrix, size_t row, size_t column) {
  const MatrixProduct *product = trial->context;
  if (product->place) return product->place(trial, product, matrix, row, column);
  MatrixFormat format = format_of(product, matrix);
  return element_index(format.layout, format.stride, row, column);
}

// The least span of a buffer that holds some rows and columns of its matrix.
static Operand span(const Trial *trial, Matrix matrix, size_t row, size_t rows, size_t column, size_t columns) {
  size_t first = SIZE_MAX, last = 0;
  for (size_t i = 0; i < rows * columns; i++) {
    size_t index = place(trial, matrix, row + i / columns, column + i % columns);
    if (index < first) first = index;
    if (index > last && index != NOT_STORED) last = index;
  }
  return (Operand){NULL, first, last - first + 1, 1};
}

static Buffer *add_matrix(Trial *trial, Matrix matrix) {
  static const char *const names[] = {"a", "b", "c", "d"};
  const MatrixProduct *product = trial->context;
  MatrixFormat format = format_of(product, matrix);
  size_t rows = row_count(product, matrix), columns = column_count(product, matrix);
  size_t count = format.stride * (format.layout == LAYOUT_row ? rows : columns);
  if (product->place) {
    Operand whole = span(trial, matrix, 0, rows, 0, columns);
    count = whole.first + whole.count;
  }
  if (count < product->least_counts[matrix]) count = product->least_counts[matrix];
  Buffer *buffer = add_buffer(trial, names[matrix], matrix == MATRIX_d ? ROLE_OUTPUT : ROLE_INPUT, format.type, count);
  buffer->row_length = product->place ? 0 : format.stride;
  return buffer;
}

// Leaves in `values` what the kernel is to multiply: shared where elements share their place, and scaled.
static void store_matrix(Trial *trial, Buffer *buffer, Matrix matrix, double *values) {
  const MatrixProduct *product = trial->context;
  size_t rows = row_count(product, matrix), columns = column_count(product, matrix);
  for (int pass = 0; pass < (product->place || product->scale ? 2 : 1); pass++)
    for (size_t i = 0; i < rows * columns; i++) {
      size_t row = matrix == MATRIX_b ? i % rows : i / columns, column = matrix == MATRIX_b ? i / rows : i % columns;
      size_t index = place(trial, matrix, row, column);
      if (index == NOT_STORED) continue;
      if (pass == 0) {
        set_value(buffer, index, values[i]);
        continue;
      }
      values[i] = get_value(buffer, index);
      if (product->scale && matrix <= MATRIX_b) values[i] *= product->scale(trial, product, matrix, row, column);
    }
}

typedef struct {
  const double *a, *b;
  size_t k;
  double c;
} DotProduct;

static void expect_element(Trial *trial, Buffer *d, size_t index, DotProduct dot) {
  const MatrixProduct *product = trial->context;
  if (!is_float(d->type)) {
    expect_bits(d, index,
                integer_dot_product(d->type, product->combine, product->saturate, dot.a, dot.b, dot.k, dot.c));
    return;
  }
  DotFormat format = dot_format(product);
  Estimate estimate = float_dot_product(&format, dot.a, dot.b, dot.k, dot.c);
  if (kind_of_trial(trial, product) == TRIAL_EXACT) {
    if (isinf(estimate.bound) || number_value(d->type, number_bits(d->type, estimate.value)) != estimate.value)
      die("the exact trial of a %zux%zux%zu product is not exact", product->m, product->n, product->k);
    bool negative_zero = estimate.value == 0 && product->rounding == ROUND_rm; // how sums cancel in that mode
    expect_value(d, index, negative_zero ? -0.0 : estimate.value);
  } else if (isinf(estimate.bound)) {
    expect_anything(d, index);
  } else {
    expect_near(d, index, estimate.value, estimate.bound);
  }
}

// An element of A that is not stored is more than a zero: it does not turn an infinity in B into a NaN.
static void expect_row(Trial *trial, Buffer *d, const MatrixValues *values, size_t row) {
  const MatrixProduct *product = trial->context;
  size_t k = product->k, count = 0, *stored = allocate_zeroed(k, sizeof *stored);
  double *a = allocate_zeroed(2 * k, sizeof *a), *b = a + k;
  for (size_t i = 0; i < k; i++)
    if (place(trial, MATRIX_a, row, i) != NOT_STORED) stored[count++] = i;
  for (size_t i = 0; i < count; i++) a[i] = values->a[row * k + stored[i]];

  for (size_t column = 0; column < product->n; column++) {
    size_t index = place(trial, MATRIX_d, row, column);
    if (index == NOT_STORED) continue;
    const double *whole = values->b + column * k;
    for (size_t i = 0; count < k && i < count; i++) b[i] = whole[stored[i]];
    expect_element(trial, d, index,
                   (DotProduct){a, count < k ? b : whole, count, values->c[row * product->n + column]});
  }
  free(stored);
  free(a);
}

static Operand line_operand(const Trial *trial, const Buffer *buffer, Matrix matrix, size_t row, size_t column) {
  const MatrixProduct *product = trial->context;
  Operand line = matrix == MATRIX_a   ? span(trial, matrix, row, 1, 0, product->k)
                 : matrix == MATRIX_b ? span(trial, matrix, 0, product->k, column, 1)
                                      : span(trial, matrix, row, 1, column, 1);
  if (product->place || line.count == 1) return (Operand){buffer, line.first, line.count, 1};
  return (Operand){buffer, line.first, product->k, (line.count - 1) / (product->k - 1)};
}

static size_t find_product_operands(const Trial *trial, const Buffer *d, size_t index, Operand *operands) {
  const MatrixProduct *product = trial->context;
  if (d->role != ROLE_OUTPUT || d->name[0] != 'd') return 0;
  const Buffer *a = d - (product->addend == ADDEND_APART ? MATRIX_d : MATRIX_c);
  size_t count = product->addend == ADDEND_NONE ? 2 : 3;
  for (size_t row = 0; row < product->m; row++)
    for (size_t column = 0; column < product->n; column++) {
      if (place(trial, MATRIX_d, row, column) != index) continue;
      for (size_t i = 0; i < count; i++) operands[i] = line_operand(trial, a + i, (Matrix)i, row, column);
      return count;
    }
  return 0; // padding
}

void prepare_matrix_product(Trial *trial, const void *matrix_product) {
  MatrixProduct *product = copy_context(trial, matrix_product, sizeof *product);
  if (product->addend != ADDEND_APART) product->c = product->d;
  trial->find_operands = find_product_operands;
  trial->modelled = product->accumulation != ACCUMULATE_ROUNDED;

  MatrixValues values = draw_matrix_values(trial, product);
  store_matrix(trial, add_matrix(trial, MATRIX_a), MATRIX_a, values.a);
  store_matrix(trial, add_matrix(trial, MATRIX_b), MATRIX_b, values.b);
  if (product->addend == ADDEND_APART) store_matrix(trial, add_matrix(trial, MATRIX_c), MATRIX_c, values.c);
  Buffer *d = add_matrix(trial, MATRIX_d);
  if (product->addend == ADDEND_IN_PLACE) store_matrix(trial, d, MATRIX_d, values.c);

  for (size_t row = 0; row < product->m; row++) expect_row(trial, d, &values, row);
  free_matrix_values(values);
}
