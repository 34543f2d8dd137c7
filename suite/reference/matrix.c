// The bound. Let n terms be nonzero, and let M be the larger of the sum of the positive terms and that of the
// negative ones, so that no partial sum exceeds M in any order. With p the precision of d:
//   rounded  n - 1 additions lose 2^-p M each, and the products together 2^-p 2M;
//   fused    n steps lose 2^(1-p) M each, which allows for directed rounding;
//   tensor   each term, and the running sum once a block, is cut to F fraction bits of the block's largest, and
//            loses 2^-F M; each block's sum is then cut to f32, or rounded to f16.
// The manuals let hardware flush subnormals, so a term that holds one may also be lost whole.
#include "suite/reference/matrix.h"

#include <fenv.h>
#include <math.h>

enum { SMALLEST_BLOCK = 4, TENSOR_FRACTION_BITS = 23, FP8_FRACTION_BITS = 13 };

uint64_t integer_dot_product(Type d, Combine combine, bool saturate, const double *a, const double *b, size_t k,
                             double c) {
  uint64_t sum = (uint64_t)(int64_t)c;
  for (size_t i = 0; i < k; i++) {
    uint64_t x = (uint64_t)(int64_t)a[i], y = (uint64_t)(int64_t)b[i];
    sum += combine == COMBINE_xor ? x ^ y : x * y;
  }
  int64_t highest = (int64_t)(type_mask(d) / 2);
  if (saturate && (int64_t)sum > highest) sum = (uint64_t)highest;
  if (saturate && (int64_t)sum < -highest - 1) sum = (uint64_t)(-highest - 1);
  return sum & type_mask(d);
}

typedef struct {
  double sum, error;         // of the finite terms: the true sum is their total, to twice double's precision
  double special;            // the sum of the infinities and NaNs
  double positive, negative; // magnitudes
  double flushable;
  size_t count;
} Terms;

static void add_term(Terms *terms, const DotFormat *format, double x, double x_normal, double y, double y_normal) {
  if (isfinite(x) && isfinite(y) && (x == 0 || y == 0)) return;
  double term = x * y;
  bool subnormal = (x != 0 && fabs(x) < x_normal) || (y != 0 && fabs(y) < y_normal);
  if (subnormal) terms->flushable += fabs(term);
  if (!isfinite(x) || !isfinite(y)) {
    terms->special += term;
    return;
  }
  if (fabs(term) < smallest_normal(format->d)) terms->flushable += smallest_normal(format->d);
  // Tensor cores align a subnormal factor by the least exponent, as if it were that large.
  *(term < 0 ? &terms->negative : &terms->positive) += fmax(fabs(x), x_normal) * fmax(fabs(y), y_normal);
  double sum = terms->sum + term, taken = sum - terms->sum;
  terms->error += (terms->sum - (sum - taken)) + (term - taken) + fma(x, y, -term);
  terms->sum = sum;
  terms->count++;
}

static int precision(Type type) { return type_info[type].fraction_bits + 1; }

static int aligned_fraction_bits(const DotFormat *format) {
  return format->accumulation == ACCUMULATE_TENSOR_FP8 ? FP8_FRACTION_BITS : TENSOR_FRACTION_BITS;
}

static double relative_bound(const DotFormat *format, size_t k, double count) {
  double roundoff = ldexp(1, -precision(format->d));
  if (format->accumulation == ACCUMULATE_ROUNDED) return (count + 1) * roundoff;
  if (format->accumulation == ACCUMULATE_FUSED) return count * 2 * roundoff;
  double blocks = fmin(count, ceil((double)k / SMALLEST_BLOCK)), cut = ldexp(1, -aligned_fraction_bits(format));
  return (count + blocks - 1) * cut + blocks * fmax(cut, roundoff);
}

static double rounded_fma(double a, double b, double c, Rounding rounding) {
  static const int modes[] = {
      [ROUND_rn] = FE_TONEAREST, [ROUND_rz] = FE_TOWARDZERO, [ROUND_rm] = FE_DOWNWARD, [ROUND_rp] = FE_UPWARD};
  volatile double operand = a; // volatile keeps the operation between the two changes of mode
  fesetround(modes[rounding]);
  volatile double result = fma(operand, b, c);
  fesetround(FE_TONEAREST);
  return result;
}

// With a single nonzero product the order cannot matter, and the rounding defines the result.
static bool find_single_fma(const double *a, const double *b, size_t k, double c, Rounding rounding, double *result) {
  size_t products = 0;
  for (size_t i = 0; i < k; i++) {
    products += a[i] != 0 && b[i] != 0;
    c = rounded_fma(a[i], b[i], c, rounding);
  }
  *result = c;
  return products <= 1;
}

Estimate float_dot_product(const DotFormat *format, const double *a, const double *b, size_t k, double c) {
  double value;
  if (format->accumulation == ACCUMULATE_FUSED && find_single_fma(a, b, k, c, format->rounding, &value))
    return (Estimate){value, 0};

  Terms terms = {0};
  double a_normal = smallest_normal(format->a), b_normal = smallest_normal(format->b);
  add_term(&terms, format, c, smallest_normal(format->c), 1, 1);
  for (size_t i = 0; i < k; i++) add_term(&terms, format, a[i], a_normal, b[i], b_normal);

  double largest = fmax(terms.positive, terms.negative), relative = relative_bound(format, k, (double)terms.count);
  double bound = largest * relative / (1 - relative) + terms.flushable; // the errors enlarge later partial sums
  if (relative >= 1 || !(largest + bound <= largest_finite(format->d))) return (Estimate){0, INFINITY};
  if (terms.special != 0) return (Estimate){terms.special, 0};
  value = terms.sum + terms.error;
  if (terms.count > 0 && fabs(value) < smallest_normal(format->d)) bound += fabs(value);
  return (Estimate){value, bound + unit_in_last_place(format->d, value) / 2};
}

int exact_sum_bits(const DotFormat *format) {
  int bits = precision(format->d) < precision(format->c) ? precision(format->d) : precision(format->c);
  bool aligned = format->accumulation == ACCUMULATE_TENSOR || format->accumulation == ACCUMULATE_TENSOR_FP8;
  return aligned && aligned_fraction_bits(format) < bits ? aligned_fraction_bits(format) : bits;
}
