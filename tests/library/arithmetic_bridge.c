// Lets Python call the two implementations of floating-point arithmetic, the references' and the executors', in one
// way: types, modes and operations by name, and operands and results as bit patterns.
#include "executor/common/soft.h"
#include "suite/reference/rounded.h"
#include "suite/reference/special.h"
#include "support/support.h"

#include <string.h>

static bool is(const char *name, const char *other) { return strcmp(name, other) == 0; }

static Type named_type(const char *name) {
  for (Type type = 0; type < TYPE_COUNT; type++)
    if (is(type_info[type].name, name)) return type;
  die("no type is named %s", name);
}

static const SoftFormat *named_format(const char *name) {
  static const SoftFormat *const formats[TYPE_COUNT] = {
      [TYPE_f64] = &soft_f64,   [TYPE_f32] = &soft_f32,   [TYPE_tf32] = &soft_tf32, [TYPE_bf16] = &soft_bf16,
      [TYPE_f16] = &soft_f16,   [TYPE_e5m2] = &soft_e5m2, [TYPE_e4m3] = &soft_e4m3, [TYPE_e3m2] = &soft_e3m2,
      [TYPE_e2m3] = &soft_e2m3, [TYPE_e2m1] = &soft_e2m1};
  return formats[named_type(name)];
}

// Rounding and SoftRounding both list the modes in this order.
static int named_mode(const char *name) {
  static const char *const names[] = {"rn", "rz", "rm", "rp", "rna"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (is(names[i], name)) return (int)i;
  die("no rounding mode is named %s", name);
}

double reference_decode(const char *type, uint64_t bits) { return number_value(named_type(type), bits); }
double executor_decode(const char *type, uint64_t bits) { return soft_to_double(named_format(type), bits); }

uint64_t reference_encode(const char *type, const char *mode, double value) {
  return round_to_float(named_type(type), value, named_mode(mode));
}

uint64_t executor_encode(const char *type, const char *mode, double value) {
  return soft_from_double(named_format(type), value, named_mode(mode));
}

static double reference_value(const char *operation, Type type, Rounding mode, const uint64_t *bits) {
  double a = number_value(type, bits[0]), b = number_value(type, bits[1]), c = number_value(type, bits[2]);
  if (is(operation, "add")) return rounded_sum(type, mode, a, b);
  if (is(operation, "mul")) return rounded_product(type, mode, a, b);
  if (is(operation, "fma")) return rounded_fma(type, mode, a, b, c);
  if (is(operation, "div")) return rounded_quotient(type, mode, a, b);
  if (is(operation, "sqrt")) return rounded_root(type, mode, a);
  if (is(operation, "rint")) return integral_value(mode, a);
  return rounded_integer(type, mode, wrapped(64, is(operation, "s64"), bits[0]));
}

static SoftNumber executor_value(const char *operation, const SoftFormat *format, SoftRounding mode,
                                 const uint64_t *bits) {
  SoftNumber a = soft_decode(format, bits[0]), b = soft_decode(format, bits[1]), c = soft_decode(format, bits[2]);
  if (is(operation, "add")) return soft_add(a, b, mode);
  if (is(operation, "mul")) return soft_multiply(a, b);
  if (is(operation, "fma")) return soft_add(soft_multiply(a, b), c, mode);
  if (is(operation, "div")) return soft_divide(a, b);
  if (is(operation, "sqrt")) return soft_square_root(a);
  if (is(operation, "rint")) return soft_round_to_multiple(a, 0, mode);
  return soft_from_integer(is(operation, "s64") ? (Int128)(int64_t)bits[0] : (Int128)bits[0]);
}

// The operations "s64" and "u64" convert from that type.
uint64_t reference_compute(const char *operation, const char *type, const char *mode, const uint64_t *bits) {
  return number_bits(named_type(type), reference_value(operation, named_type(type), named_mode(mode), bits));
}

uint64_t executor_compute(const char *operation, const char *type, const char *mode, const uint64_t *bits) {
  const SoftFormat *format = named_format(type);
  return soft_encode(format, executor_value(operation, format, named_mode(mode), bits), named_mode(mode));
}

int64_t reference_to_s64(const char *mode, double value) {
  return converted_to_integer(TYPE_s64, TYPE_f64, integral_value(named_mode(mode), value));
}

int64_t executor_to_s64(const char *mode, double value) {
  SoftNumber number = soft_decode(&soft_f64, soft_from_double(&soft_f64, value, SOFT_NEAREST_EVEN));
  return soft_to_integer(number, named_mode(mode), INT64_MIN, INT64_MAX);
}

static long double special_value(const char *name, long double x) {
  if (is(name, "sinpi")) return sine_of_half_turns(x);
  if (is(name, "cospi")) return cosine_of_half_turns(x);
  if (is(name, "erfcx")) return scaled_erfc(x);
  if (is(name, "erfinv")) return inverse_erf(x);
  if (is(name, "erfcinv")) return inverse_erfc(x);
  if (is(name, "normcdf")) return normal_cdf(x);
  if (is(name, "normcdfinv")) return inverse_normal_cdf(x);
  return modified_bessel(is(name, "i1"), x);
}

// The long double result, as the sum of two doubles.
void reference_special(const char *name, double x, double parts[2]) {
  long double value = special_value(name, x);
  parts[0] = (double)value;
  parts[1] = (double)(value - parts[0]);
}
