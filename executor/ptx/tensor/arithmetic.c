// The arithmetic of mma and wmma.mma on whole matrices. Where a GPU has no instruction for a form, ptxas emits a
// sequence of others, and the result follows that sequence.
#include "executor/ptx/tensor/multiply.h"

#include <math.h>

#define FOR_OUTPUTS(product, row, column) \
  for (unsigned row = 0; row < (product)->m; row++) \
    for (unsigned column = 0; column < (product)->n; column++)

static double a_at(const TensorProduct *product, unsigned row, unsigned i) { return product->a[row * product->k + i]; }

static const double *b_row(const TensorProduct *product, unsigned row, unsigned i) {
  return product->b + tensor_b_row(product, row, i) * product->n;
}

static double *d_row(const TensorProduct *product, unsigned row) { return product->d + row * product->n; }

static double rounded(const SoftFormat *format, double value) {
  if (format == &soft_f32) return (float)value;
  return soft_to_double(format, soft_from_double(format, value, SOFT_NEAREST_EVEN));
}

// The sums stay far below 2^53, so they are exact.
VECTORIZED void multiply_integers(const Multiply *multiply, const TensorProduct *product) {
  for (unsigned row = 0; row < product->m; row++)
    for (unsigned column = 0; column < product->n; column += TENSOR_STRIP) {
      double sums[TENSOR_STRIP];
      memcpy(sums, d_row(product, row) + column, sizeof sums);
      for (unsigned i = 0; i < product->k; i++) {
        const double a = a_at(product, row, i), *b = b_row(product, row, i) + column;
        for (unsigned j = 0; j < TENSOR_STRIP; j++) sums[j] += a * b[j];
      }
      memcpy(d_row(product, row) + column, sums, sizeof sums);
    }
  if (multiply->saturates)
    for (unsigned i = 0; i < product->m * product->n; i++)
      product->d[i] = fmin(fmax(product->d[i], INT32_MIN), INT32_MAX);
}

VECTORIZED void multiply_bits(const Multiply *multiply, const TensorProduct *product) {
  FOR_OUTPUTS(product, row, column) {
    for (unsigned i = 0; i < product->k; i++) {
      uint32_t a = (uint32_t)a_at(product, row, i), b = (uint32_t)b_row(product, row, i)[column];
      d_row(product, row)[column] += __builtin_popcount(multiply->exclusive_or ? a ^ b : a & b);
    }
  }
}

static double directed_fma(double a, double b, double c, SoftRounding rounding) {
  const double values[] = {a, b, c};
  uint64_t bits[COUNT_OF(values)];
  memcpy(bits, values, sizeof bits);
  SoftNumber product = soft_multiply(soft_decode(&soft_f64, bits[0]), soft_decode(&soft_f64, bits[1]));
  SoftNumber sum = soft_add(product, soft_decode(&soft_f64, bits[2]), rounding);
  return soft_to_double(&soft_f64, soft_encode(&soft_f64, sum, rounding));
}

VECTORIZED void multiply_doubles(const Multiply *multiply, const TensorProduct *product) {
  FOR_OUTPUTS(product, row, column) {
    double *d = &d_row(product, row)[column];
    for (unsigned i = 0; i < product->k; i++) {
      double a = a_at(product, row, i), b = b_row(product, row, i)[column];
      *d = multiply->rounding == SOFT_NEAREST_EVEN ? fma(a, b, *d) : directed_fma(a, b, *d, multiply->rounding);
    }
  }
}

void multiply_on_tensor_core(const Multiply *multiply, const TensorProduct *product) {
  tensor_core_multiply(multiply->core, product);
  if (multiply->d.encoding.format == product->d_format) return;
  FOR_OUTPUTS(product, row, column) d_row(product, row)[column] = rounded(&soft_f16, d_row(product, row)[column]);
}

// The low two bytes of each register of A become one f16 product, and the high two a second. C is added last.
void multiply_fp8_as_halves(const Multiply *multiply, const TensorProduct *product) {
  double a[MAX_MATRIX_ELEMENTS], sums[MAX_MATRIX_ELEMENTS];
  uint8_t b_row_of[MAX_MATRIX_ELEMENTS];
  unsigned k = product->k;
  for (unsigned row = 0; row < product->m; row++)
    for (unsigned i = 0; i < k; i++) {
      unsigned to = row * k + i / 2 % 2 * (k / 2) + i / 4 * 2 + i % 2;
      a[to] = a_at(product, row, i);
      b_row_of[to] = tensor_b_row(product, row, i);
    }
  TensorProduct halves = *product;
  halves.a = a;
  halves.b_row_of = b_row_of;
  halves.d = memset(sums, 0, product->m * product->n * sizeof *sums);
  halves.a_format = halves.b_format = &soft_f16;
  TensorCore core = multiply->core;
  core.block = k / 2;
  tensor_core_multiply(core, &halves);
  for (unsigned i = 0; i < product->m * product->n; i++)
    product->d[i] = rounded(product->d_format, product->d[i] + sums[i]);
}

// m8n8k4 in f16 becomes f32 arithmetic, in which each product is exact.
void multiply_without_tensor_core(const Multiply *multiply, const TensorProduct *product) {
  FOR_OUTPUTS(product, row, column) {
    float terms[4], c = (float)d_row(product, row)[column];
    for (unsigned i = 0; i < COUNT_OF(terms); i++)
      terms[i] = (float)(a_at(product, row, i) * b_row(product, row, i)[column]);
    d_row(product, row)[column] = multiply->d.type == PTX_F16
                                      ? rounded(&soft_f16, c + (terms[0] + terms[1]) + (terms[2] + terms[3]))
                                      : c + (0.0F + terms[0] + terms[1] + terms[2] + terms[3]);
  }
}
