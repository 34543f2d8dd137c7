// The bound. Let n terms be nonzero, and let M be the larger of the sum of the positive terms and that of the
// negative ones, so that no partial sum exceeds M in any order. With p the precision of d:
//   rounded  n - 1 additions lose 2^-p M each, and the products together 2^-p 2M;
//   fused    n steps lose 2^(1-p) M each, which allows for directed rounding;
//   tensor   each term, and the running sum once a block, is cut to F fraction bits of the block's largest, and
//            loses 2^-F M; each block's sum is then cut to f32, or rounded to f16.
// The manuals let hardware flush subnormals, so a term that holds one may also be lost whole.
#include "suite/reference/matrix.h"

#include "support/support.h"

#include <fenv.h>
#include <math.h>

enum { SMALLEST_BLOCK = 4, TENSOR_FRACTION_BITS = 23, FP8_FRACTION_BITS = 13 };

static inline uint64_t combined(Combine combine, double a, double b) {
  uint64_t x = (uint64_t)(int64_t)a, y = (uint64_t)(int64_t)b;
  return combine == COMBINE_xor ? x ^ y : x * y;
}

// At -O2, a loop is vectorised only if it is known to run for whole vectors.
VECTORIZED static uint64_t sum_of_combined(Combine combine, const double *a, const double *b, size_t k) {
  size_t whole = k / 8 * 8;
  uint64_t sum = 0;
  for (size_t i = 0; i < whole; i++) sum += combined(combine, a[i], b[i]);
  for (size_t i = whole; i < k; i++) sum += combined(combine, a[i], b[i]);
  return sum;
}

uint64_t integer_dot_product(Type d, Combine combine, bool saturate, const double *a, const double *b, size_t k,
                             double c) {
  uint64_t sum = (uint64_t)(int64_t)c + sum_of_combined(combine, a, b, k);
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

static inline double at_least(double value, double least) { return value < least ? least : value; }

static inline void add_term(Terms *terms, double d_normal, double x, double x_normal, double y, double y_normal) {
  if (isfinite(x) && isfinite(y) && (x == 0 || y == 0)) return;
  double term = x * y;
  bool subnormal = (x != 0 && fabs(x) < x_normal) || (y != 0 && fabs(y) < y_normal);
  if (subnormal) terms->flushable += fabs(term);
  if (!isfinite(x) || !isfinite(y)) {
    terms->special += term;
    return;
  }
  if (fabs(term) < d_normal) terms->flushable += d_normal;
  // Tensor cores align a subnormal factor by the least exponent, as if it were that large.
  double magnitude = at_least(fabs(x), x_normal) * at_least(fabs(y), y_normal);
  terms->negative += term < 0 ? magnitude : 0;
  terms->positive += term < 0 ? 0 : magnitude;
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
  double roundoff = times_power_of_two(1, -precision(format->d));
  if (format->accumulation == ACCUMULATE_ROUNDED) return (count + 1) * roundoff;
  if (format->accumulation == ACCUMULATE_FUSED) return count * 2 * roundoff;
  double blocks = fmin(count, ceil((double)k / SMALLEST_BLOCK)),
         cut = times_power_of_two(1, -aligned_fraction_bits(format));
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
  for (size_t i = 0; i < k; i++) products += a[i] != 0 && b[i] != 0;
  if (products > 1) return false;
  for (size_t i = 0; i < k; i++) c = rounded_fma(a[i], b[i], c, rounding);
  *result = c;
  return true;
}

VECTORIZED __attribute__((flatten)) static Terms collect_terms(const DotFormat *format, const double *a,
                                                               const double *b, size_t k, double c) {
  Terms terms = {0};
  double a_normal = smallest_normal(format->a), b_normal = smallest_normal(format->b);
  double d_normal = smallest_normal(format->d);
  add_term(&terms, d_normal, c, smallest_normal(format->c), 1, 1);
  for (size_t i = 0; i < k; i++) add_term(&terms, d_normal, a[i], a_normal, b[i], b_normal);
  return terms;
}

Estimate float_dot_product(const DotFormat *format, const double *a, const double *b, size_t k, double c) {
  double value;
  if (format->accumulation == ACCUMULATE_FUSED && find_single_fma(a, b, k, c, format->rounding, &value))
    return (Estimate){value, 0};

  Terms terms = collect_terms(format, a, b, k, c);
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
