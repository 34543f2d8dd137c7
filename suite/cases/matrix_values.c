// Each kind of trial is one function that draws one element. The exact trial draws fixed-point numbers, with few
// enough bits that the whole sum fits the accumulator.
#include "suite/cases/matrix_values.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  Random *random;
  const MatrixProduct *product;
  Matrix matrix;
  Type type;
  size_t row, column;
} Element;

typedef double Draw(const Element *);

static double any_integer(const Element *element) {
  bool single_bit = element->type == TYPE_b1; // its edges would be mostly ones
  return number_value(element->type,
                      single_bit ? random_bits(element->random) : random_or_edge(element->random, element->type));
}

// All the products of a sum have one sign, so that it does not matter after which of them it saturates.
static double one_signed_integer(const Element *element) {
  const MatrixProduct *product = element->product;
  double value = any_integer(element);
  bool a_signed = type_info[product->a.type].kind == KIND_SIGNED;
  bool carries_sign = element->matrix == (a_signed ? MATRIX_a : MATRIX_b);
  size_t line = element->matrix == MATRIX_a ? element->row : element->column;
  bool negative = carries_sign && line % 2 && type_info[element->type].kind == KIND_SIGNED;
  return (value < 0) == negative ? value : -value - 1;
}

// C lies about as far from a limit as the products reach.
static double integer_near_limit(const Element *element) {
  if (element->matrix != MATRIX_c) return one_signed_integer(element);
  const MatrixProduct *product = element->product;
  int reach = type_info[product->a.type].bits + type_info[product->b.type].bits - 2 + ilogb((double)product->k);
  int bits = (int)random_between(element->random, 0, reach < 30 ? reach : 30);
  uint64_t distance = random_below(element->random, UINT64_C(1) << bits), highest = type_mask(element->type) / 2;
  return number_value(element->type, random_below(element->random, 4) ? highest - distance : highest + 1 + distance);
}

// Far from the limits, where the point of saturation would show.
static double moderate_integer(const Element *element) {
  double value = any_integer(element);
  return element->matrix == MATRIX_c && element->product->saturate ? trunc(value / 2) : value;
}

// Magnitudes stay below 2 to this power. The narrowest types need all of their range.
static int top_exponent(Type type) { return type_info[type].exponent_bits < 4 ? 3 : 1; }

static double exact_float(const Element *element) {
  const MatrixProduct *product = element->product;
  DotFormat format = dot_format(product);
  int sum_bits = ilogb(2.0 * (double)product->k - 1) + 2 * product->scale_bits; // C takes one more
  int product_bits = exact_sum_bits(&format) - 1 - sum_bits;
  if (product_bits < 2) die("no sum of %zu products is exact in %s", product->k, type_info[format.d].name);

  int a_exponent = top_exponent(format.a), b_exponent = top_exponent(format.b);
  const int bits[] = {product_bits / 2, product_bits - product_bits / 2, product_bits + sum_bits};
  const int exponents[] = {a_exponent, b_exponent, a_exponent + b_exponent + sum_bits};

  double magnitude = (double)random_between(element->random, 1, (INT64_C(1) << bits[element->matrix]) - 1);
  double value = times_power_of_two(magnitude, exponents[element->matrix] - bits[element->matrix]);
  value = number_value(element->type, round_to_float(element->type, value, ROUND_rz));
  return random_below(element->random, 2) ? -value : value;
}

static double bounded_float(const Element *element) {
  int lowest = type_info[element->type].exponent_bits < 4 ? -1 : -4;
  return number_value(element->type, random_float(element->random, element->type, lowest, 2));
}

// Only one value in each row of A is nonzero, so that most results stay finite and show a single product.
static double edge_float(const Element *element) {
  size_t k = element->product->k;
  if (element->matrix == MATRIX_a && element->column != element->row * 5 % k) return 0;
  if (random_below(element->random, element->matrix == MATRIX_b ? k : 3)) return bounded_float(element);
  return number_value(element->type, edge_bits(element->type, random_bits(element->random)));
}

// Fast math allows no edges, but a single product still shows how it was rounded.
static double single_product_float(const Element *element) {
  bool zero = element->matrix == MATRIX_a && element->column != element->row * 5 % element->product->k;
  return zero ? 0 : bounded_float(element);
}

static Draw *choose_draw(const Trial *trial, const MatrixProduct *product) {
  int kind = kind_of_trial(trial, product);
  if (!is_float(product->d.type)) return kind == TRIAL_EDGES ? integer_near_limit : moderate_integer;
  if (kind == TRIAL_EDGES) return trial->conditions.fast_math ? single_product_float : edge_float;
  return kind == TRIAL_EXACT ? exact_float : bounded_float;
}

static double *draw_matrix(Draw *draw, Element element, size_t rows, size_t columns, Layout layout) {
  double *values = allocate_zeroed(rows * columns, sizeof *values);
  size_t stride = layout == LAYOUT_row ? columns : rows;
  for (element.row = 0; element.row < rows; element.row++)
    for (element.column = 0; element.column < columns; element.column++)
      values[element_index(layout, stride, element.row, element.column)] = draw(&element);
  return values;
}

static double zero(const Element *element) {
  (void)element;
  return 0;
}

MatrixValues draw_matrix_values(Trial *trial, const MatrixProduct *product) {
  Draw *draw = choose_draw(trial, product), *draw_c = product->addend == ADDEND_NONE ? zero : draw;
  Random *random = &trial->random;
  size_t m = product->m, n = product->n, k = product->k;
  MatrixValues values;
  values.a = draw_matrix(draw, (Element){random, product, MATRIX_a, product->a.type, 0, 0}, m, k, LAYOUT_row);
  values.b = draw_matrix(draw, (Element){random, product, MATRIX_b, product->b.type, 0, 0}, k, n, LAYOUT_col);
  values.c = draw_matrix(draw_c, (Element){random, product, MATRIX_c, product->c.type, 0, 0}, m, n, LAYOUT_row);
  return values;
}

void free_matrix_values(MatrixValues values) {
  free(values.a);
  free(values.b);
  free(values.c);
}
