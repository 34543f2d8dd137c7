// The loops run across a strip of eight columns, so that the host compiler vectorises them. Infinities and NaNs need
// no path of their own: double arithmetic carries them to the total as the hardware does.
#include "executor/common/tensor_core.h"

#include "executor/ptx/instruction.h"

#include <math.h>
#include <string.h>

#define FOR_STRIP(j) for (unsigned j = 0; j < TENSOR_STRIP; j++)
#define INLINE static inline __attribute__((always_inline))

typedef double Strip[TENSOR_STRIP];

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

typedef struct {
  unsigned first_sm;
  TensorCore half, fp8; // tf32 blocks hold half as many products as f16 and bf16 ones
} Generation;

static const Generation generations[] = {
    {100, {16, 25, 23}, {32, 25, 23}},
    {90, {16, 25, 23}, {32, 13, 13}},
    {75, {8, 24, 23}, {16, 13, 13}},
    {0, {4, 23, 23}, {16, 13, 13}},
};

TensorCore tensor_core(unsigned sm, const SoftFormat *input) {
  const Generation *generation = generations;
  while (sm < generation->first_sm) generation++;
  TensorCore core = input->exponent_bits + input->fraction_bits < 8 ? generation->fp8 : generation->half;
  if (input == &soft_tf32) core.block /= 2;
  return core;
}

INLINE uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

INLINE double from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

INLINE double power_of_two(int exponent) {
  return from_bits((uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS);
}

INLINE int bias_of(const SoftFormat *format) { return (1 << (format->exponent_bits - 1)) - 1; }
INLINE double least_normal(const SoftFormat *format) { return power_of_two(1 - bias_of(format)); }
INLINE double larger(double x, double y) { return x > y ? x : y; }

// 2 to the exponent that the hardware sees in a value: a subnormal is not normalised, and a zero has none.
INLINE double exponent_unit(double value, double least) {
  double unit = larger(from_bits(bits_of(value) & bits_of(INFINITY)), least);
  return value == 0 ? 0 : unit;
}

INLINE double finite_unit(double unit) { return unit > 0 && unit < INFINITY ? unit : 1; }

typedef struct {
  double least, overflow, aligned_scale, sum_step;
  bool to_nearest;
} Accumulator;

INLINE void round_totals(const Accumulator *accumulator, Strip totals) {
  Strip steps;
  FOR_STRIP(j) steps[j] = finite_unit(exponent_unit(totals[j], accumulator->least)) * accumulator->sum_step;
  if (accumulator->to_nearest)
    FOR_STRIP(j) totals[j] = rint(totals[j] / steps[j]) * steps[j];
  else
    FOR_STRIP(j) totals[j] = trunc(totals[j] / steps[j]) * steps[j];
  // A zero is always positive, and even a truncated total overflows to infinity.
  FOR_STRIP(j) totals[j] = fabs(totals[j]) >= accumulator->overflow ? totals[j] * INFINITY : totals[j] + 0.0;
}

typedef struct {
  Strip values[TENSOR_MAX_B_ROWS], units[TENSOR_MAX_B_ROWS];
} StripOfB;

INLINE void add_block(const Accumulator *accumulator, const TensorProduct *product, const StripOfB *b, unsigned row,
                      unsigned first, unsigned end, Strip sums) {
  const double *a = product->a + row * product->k;
  double a_least = least_normal(product->a_format);
  Strip largest, scales, totals;
  FOR_STRIP(j) largest[j] = exponent_unit(sums[j], accumulator->least);
  for (unsigned i = first; i < end; i++) {
    const double unit = exponent_unit(a[i], a_least), *b_units = b->units[tensor_b_row(product, row, i)];
    FOR_STRIP(j) largest[j] = larger(unit * b_units[j], largest[j]);
  }
  FOR_STRIP(j) scales[j] = accumulator->aligned_scale / finite_unit(largest[j]);
  FOR_STRIP(j) totals[j] = trunc(sums[j] * scales[j]);
  for (unsigned i = first; i < end; i++) {
    const double *b_values = b->values[tensor_b_row(product, row, i)];
    FOR_STRIP(j) totals[j] += trunc(a[i] * b_values[j] * scales[j]);
  }
  FOR_STRIP(j) sums[j] = totals[j] / scales[j];
  round_totals(accumulator, sums);
}

VECTORIZED void tensor_core_multiply(TensorCore core, const TensorProduct *product) {
  bool half = product->d_format == &soft_f16;
  const Accumulator accumulator = {.least = least_normal(product->d_format),
                                   .overflow = power_of_two(bias_of(product->d_format) + 1),
                                   .aligned_scale = power_of_two(core.aligned_bits),
                                   .sum_step = power_of_two(-(half ? soft_f16.fraction_bits : core.sum_bits)),
                                   .to_nearest = half};
  double b_least = least_normal(product->b_format);
  StripOfB b;
  for (unsigned column = 0; column < product->n; column += TENSOR_STRIP) {
    for (unsigned i = 0; i < product->b_rows; i++) {
      memcpy(b.values[i], product->b + i * product->n + column, sizeof(Strip));
      FOR_STRIP(j) b.units[i][j] = exponent_unit(b.values[i][j], b_least);
    }
    for (unsigned first = 0; first < product->k; first += core.block) {
      unsigned end = first + core.block < product->k ? first + core.block : product->k;
      for (unsigned row = 0; row < product->m; row++)
        add_block(&accumulator, product, &b, row, first, end, product->d + row * product->n + column);
    }
  }
}

// Placed at the top of a double's fraction, a finite magnitude differs from its value only by the two biases. The top
// binade, where infinities and NaNs may be, is then done again the slow way.
VECTORIZED void tensor_decode(const SoftFormat *format, const uint64_t *restrict bits, double *restrict values) {
  uint64_t width = format->exponent_bits + format->fraction_bits, shift = DOUBLE_FRACTION_BITS - format->fraction_bits;
  uint64_t padding = format->padding_bits, magnitudes = (UINT64_C(1) << width) - 1, carries = 0;
  uint64_t binade = UINT64_C(1) << format->fraction_bits;
  double rebias = power_of_two(DOUBLE_BIAS - bias_of(format));
  for (unsigned i = 0; i < TENSOR_BATCH; i++) {
    uint64_t fields = bits[i] >> padding, magnitude = fields & magnitudes;
    values[i] = from_bits(fields >> width << 63 | magnitude << shift) * rebias;
    carries |= magnitude + binade;
  }
  for (unsigned i = 0; carries > magnitudes && i < TENSOR_BATCH; i++)
    if ((bits[i] >> padding & magnitudes) + binade > magnitudes) values[i] = soft_to_double(format, bits[i]);
}

VECTORIZED void tensor_encode(const SoftFormat *format, const double *restrict values, uint64_t *restrict bits) {
  uint64_t width = format->exponent_bits + format->fraction_bits, shift = DOUBLE_FRACTION_BITS - format->fraction_bits;
  uint64_t carries = 0;
  double rebias = power_of_two(bias_of(format) - DOUBLE_BIAS);
  for (unsigned i = 0; i < TENSOR_BATCH; i++) {
    bits[i] = bits_of(values[i]) >> 63 << width | bits_of(fabs(values[i]) * rebias) >> shift;
    carries |= bits_of(fabs(values[i])) + (UINT64_C(1) << DOUBLE_FRACTION_BITS);
  }
  for (unsigned i = 0; carries >> 63 && i < TENSOR_BATCH; i++)
    if (!isfinite(values[i])) bits[i] = soft_from_double(format, values[i], SOFT_NEAREST_EVEN);
}
