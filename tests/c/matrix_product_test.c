// The matrix-product trials, against naive products that read the buffers as a kernel would.
#include "suite/cases/matrix_product.h"
#include "tests/c/check.h"

#include <math.h>

enum { M = 7, N = 5, K = 19, A_STRIDE = 24 };

static double rounded(Type type, double value) { return number_value(type, number_bits(type, value)); }

// Unfused and backwards, with A row-major and B column-major.
static double naive_element(const Trial *trial, size_t row, size_t column, size_t k) {
  const Buffer *a = trial->buffers, *b = a + 1, *c = a + 2;
  double sum = get_value(c, row * N + column);
  while (k-- > 0)
    sum = rounded(c->type, sum + rounded(c->type, get_value(a, row * A_STRIDE + k) * get_value(b, column * K + k)));
  return sum;
}

static size_t count_mismatches(const Trial *trial, size_t k) {
  const Buffer *d = &trial->buffers[MATRIX_d];
  size_t mismatches = 0;
  for (size_t i = 0; i < d->count; i++) {
    double actual = naive_element(trial, i / N, i % N, k), tolerance = tolerance_of(d, i);
    double expected = number_value(d->type, load_element(d->type, d->expected, i));
    bool same = actual == expected || (isnan(actual) && isnan(expected));
    mismatches += !same && tolerance != ANYTHING && !(fabs(actual - expected) <= tolerance);
  }
  return mismatches;
}

static void check_product(Type input, Type output, int index, uint64_t seed) {
  MatrixProduct product = {
      M, N, K, {input, LAYOUT_row, A_STRIDE}, {input, LAYOUT_col, 0}, .c.type = output, .d.type = output};
  Trial *trial = new_trial(index, (Conditions){.wave_size = 32}, seed);
  prepare_matrix_product(trial, &product);
  CHECK_WITH(count_mismatches(trial, K) == 0, "%s, trial %d", type_info[input].name, index);
  if (index != 1) CHECK_WITH(count_mismatches(trial, K - 1) > 0, "a lost product passes trial %d", index);
  if (index == 0) CHECK(!trial->buffers[MATRIX_d].tolerances);

  Operand operands[MAX_BUFFERS];
  CHECK_EQUAL(trial->find_operands(trial, &trial->buffers[MATRIX_d], 2 * N + 3, operands), 3);
  CHECK(operands[0].first == 2 * A_STRIDE && operands[0].count == K && operands[0].stride == 1);
  CHECK(operands[1].first == 3 * K && operands[2].first == 2 * N + 3);
  free_trial(trial);
}

static void check_integers(void) {
  const double a[] = {127, 1, 0}, b[] = {127, 0, 0}, negative[] = {-128, 0, 0};
  CHECK_EQUAL(integer_dot_product(TYPE_s32, COMBINE_multiply, false, a, b, 3, INT32_MAX), 0x80003f00);
  CHECK_EQUAL(integer_dot_product(TYPE_s32, COMBINE_multiply, true, a, b, 3, INT32_MAX), 0x7fffffff);
  CHECK_EQUAL(integer_dot_product(TYPE_s32, COMBINE_multiply, true, a, negative, 3, INT32_MIN + 1), 0x80000000);
  CHECK_EQUAL(integer_dot_product(TYPE_s32, COMBINE_xor, false, a + 1, b + 1, 2, 10), 11);
}

int main(void) {
  const Type pairs[][2] = {{TYPE_f16, TYPE_f16},  {TYPE_f16, TYPE_f32}, {TYPE_bf16, TYPE_f32}, {TYPE_e4m3, TYPE_f16},
                           {TYPE_e2m1, TYPE_f32}, {TYPE_f32, TYPE_f32}, {TYPE_f64, TYPE_f64},  {TYPE_s8, TYPE_s32}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    for (int index = 0; index < PRODUCT_TRIALS(pairs[i][1]); index++)
      for (uint64_t seed = 0; seed < 20; seed++) check_product(pairs[i][0], pairs[i][1], index, seed << 32);
  check_integers();
  return finish_checks();
}
