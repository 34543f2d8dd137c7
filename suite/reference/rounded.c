// The host's floating-point unit does the arithmetic, in double and in the mode asked for. For a narrower type it
// rounds to odd instead, by rounding both down and up, so that rounding again to the type is still correct.
#include "suite/reference/rounded.h"

#include "support/support.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

typedef double Operation(double, double, double);

static double in_mode(int mode, Operation *operation, double a, double b, double c) {
  // Volatile, so that the compiler moves no arithmetic across the changes of mode.
  volatile double operands[] = {a, b, c};
  fesetround(mode);
  volatile double result = operation(operands[0], operands[1], operands[2]);
  fesetround(FE_TONEAREST);
  return result;
}

static bool is_odd(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits & 1;
}

double rounded_value(Type type, Rounding rounding, double value) {
  return number_value(type, round_to_float(type, value, rounding));
}

static double rounded_once(Type type, Rounding rounding, Operation *operation, double a, double b, double c) {
  static const int modes[] = {
      [ROUND_rn] = FE_TONEAREST, [ROUND_rz] = FE_TOWARDZERO, [ROUND_rm] = FE_DOWNWARD, [ROUND_rp] = FE_UPWARD};
  if (type == TYPE_f64) return in_mode(modes[rounding], operation, a, b, c);
  double below = in_mode(FE_DOWNWARD, operation, a, b, c), above = in_mode(FE_UPWARD, operation, a, b, c);
  // Where the two are equal, they may still be zeros of different signs.
  bool takes_below = below == above ? rounding == ROUND_rm : is_odd(below);
  return rounded_value(type, rounding, takes_below ? below : above);
}

static double sum(double a, double b, double unused) { return (void)unused, a + b; }
static double product(double a, double b, double unused) { return (void)unused, a * b; }
static double quotient(double a, double b, double unused) { return (void)unused, a / b; }
static double root(double a, double unused, double also_unused) { return (void)unused, (void)also_unused, sqrt(a); }

double rounded_sum(Type type, Rounding rounding, double a, double b) {
  return rounded_once(type, rounding, sum, a, b, 0);
}

double rounded_product(Type type, Rounding rounding, double a, double b) {
  return rounded_once(type, rounding, product, a, b, 0);
}

double rounded_fma(Type type, Rounding rounding, double a, double b, double addend) {
  return rounded_once(type, rounding, fma, a, b, addend);
}

double rounded_quotient(Type type, Rounding rounding, double a, double b) {
  return rounded_once(type, rounding, quotient, a, b, 0);
}

double rounded_root(Type type, Rounding rounding, double a) { return rounded_once(type, rounding, root, a, 0, 0); }

double rounded_integer(Type type, Rounding rounding, s128 value) {
  return rounded_sum(type, rounding, ldexp((double)(s64)(value >> 32), 32), (u32)value);
}

double integral_value(Rounding rounding, double value) {
  static double (*const functions[])(double) = {
      [ROUND_rn] = nearbyint, [ROUND_rz] = trunc, [ROUND_rm] = floor, [ROUND_rp] = ceil, [ROUND_rna] = round};
  return functions[rounding](value);
}

bool truncates_into(unsigned width, bool is_signed, double value) {
  double limit = ldexp(1, width - is_signed);
  return trunc(value) < limit && trunc(value) >= (is_signed ? -limit : 0);
}

s128 converted_to_integer(Type to, Type from, double integral) {
  int width = type_info[to].bits;
  if (!isnan(integral)) return saturated(to, (s128)fmax(-0x1p65, fmin(integral, 0x1p65)));
  return from == TYPE_f64 || width == 64 ? wrapped(width, type_info[to].kind == KIND_SIGNED, (u128)1 << (width - 1))
                                         : 0;
}

bool identical(double a, double b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

double flushed(Type type, double value) { return fabs(value) < smallest_normal(type) ? copysign(0, value) : value; }
double clamped_to_unit(double value) { return value > 0 ? fmin(value, 1) : 0; }
double rectified(double value) { return value < 0 ? 0 : value; }

double clamped_to_finite(Type type, double value) {
  return isinf(value) ? copysign(largest_finite(type), value) : value;
}

double least(double a, double b) { return isnan(b) || a < b || (a == b && signbit(a)) ? a : b; }
double greatest(double a, double b) { return -least(-a, -b); }

unsigned comparison_outcomes(double a, double b) {
  const bool ordered[] = {a == b, islessgreater(a, b), (a < b), a <= b, (a > b), a >= b};
  bool unordered = isunordered(a, b);
  unsigned outcomes = 0;
  for (size_t i = 0; i < COUNT_OF(ordered); i++) outcomes = outcomes << 2 | ordered[i] << 1 | (ordered[i] || unordered);
  return outcomes << 2 | !unordered << 1 | unordered;
}
