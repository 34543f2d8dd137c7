// Floating-point arithmetic and conversions. The transcendental instructions promise only an error bound, so they are
// computed in double and rounded. Those for f64 then lose half their bits, so that a missing refinement shows.
#include "executor/amdgcn/alu/alu.h"

#include <math.h>

// The two bits of a subnormal mode.
enum { KEEPS_SOURCES = 1, KEEPS_RESULTS = 2 };

static unsigned subnormal_mode(const Lane *lane, ValueType type) {
  return lane->form->traits & FLUSHES ? 0 : lane->mode >> (type == F32 ? 4 : 6) & 3;
}

static SoftRounding rounding_of(const Lane *lane) {
  static const SoftRounding roundings[] = {SOFT_NEAREST_EVEN, SOFT_UP, SOFT_DOWN, SOFT_TOWARD_ZERO};
  return roundings[lane->mode >> (lane->form->result == F32 ? 0 : 2) & 3];
}

static const SoftFormat *source_format(const Lane *lane, unsigned source) {
  return gcn_types[lane->form->sources[source]].format;
}
static uint64_t quiet_bit(const SoftFormat *format) { return UINT64_C(1) << (format->fraction_bits - 1); }

static uint64_t source_bits(const Lane *lane, unsigned source) {
  bool keeps = subnormal_mode(lane, lane->form->sources[source]) & KEEPS_SOURCES;
  return keeps ? (uint64_t)lane->in[source] : soft_flush_subnormal(source_format(lane, source), lane->in[source]);
}

SoftNumber gcn_real(const Lane *lane, unsigned source) {
  return soft_decode(source_format(lane, source), source_bits(lane, source));
}
double gcn_double(const Lane *lane, unsigned source) {
  return soft_to_double(source_format(lane, source), source_bits(lane, source));
}

// It keeps its sign, and as much of its payload as fits.
static uint64_t quiet_nan(const SoftFormat *to, const SoftFormat *from, uint64_t nan) {
  uint64_t payload = nan << (64 - from->fraction_bits) >> (64 - to->fraction_bits);
  return (nan & soft_sign_bit(from) ? soft_sign_bit(to) : 0) | (soft_sign_bit(to) - quiet_bit(to)) | payload;
}

// The first NaN among the sources, or else the default one, which is negative.
static uint64_t nan_result(const Lane *lane, const SoftFormat *format) {
  for (unsigned i = 0; i < MAX_SOURCES; i++) {
    const SoftFormat *from = source_format(lane, i);
    if (from && soft_is_nan(from, lane->in[i])) return quiet_nan(format, from, lane->in[i]);
  }
  return quiet_nan(format, format, soft_sign_bit(format));
}

// The manual gives only the bound. A reciprocal whose divisor is all ones stays whole: that is the one case in which
// Newton-Raphson steps need more than the bound to round correctly, so cutting it could fail right code.
static SoftNumber roughened(const Lane *lane, SoftNumber number) {
  enum { KEPT_BITS = 25 };
  const uint64_t fraction = ones(soft_f64.fraction_bits);
  if (number.kind != SOFT_FINITE || soft_is_zero(number) || (lane->in[0] & fraction) == fraction) return number;
  int leading = ilogb((double)number.significand) + number.exponent;
  return soft_round_to_multiple(number, leading - KEPT_BITS, SOFT_TOWARD_ZERO);
}

uint64_t gcn_rounded(const Lane *lane, SoftNumber number) {
  const SoftFormat *format = gcn_types[lane->form->result].format;
  if (number.kind == SOFT_NAN) return nan_result(lane, format);
  uint64_t bits = soft_encode(format, lane->form->traits & ROUGH ? roughened(lane, number) : number, rounding_of(lane));
  return subnormal_mode(lane, lane->form->result) & KEEPS_RESULTS ? bits : soft_flush_subnormal(format, bits);
}

static uint64_t from_double(const Lane *lane, double value) {
  return gcn_rounded(lane, soft_decode(&soft_f64, soft_from_double(&soft_f64, value, SOFT_NEAREST_EVEN)));
}

static SoftNumber product_of(const Lane *lane) { return soft_multiply(gcn_real(lane, 0), gcn_real(lane, 1)); }
static uint64_t sum_of(const Lane *lane, SoftNumber a, SoftNumber b) {
  return gcn_rounded(lane, soft_add(a, b, rounding_of(lane)));
}
SoftNumber gcn_fused_sum(const Lane *lane) { return soft_add(product_of(lane), gcn_real(lane, 2), rounding_of(lane)); }

static SoftNumber as_f32(SoftNumber number) {
  return soft_decode(&soft_f32, soft_encode(&soft_f32, number, SOFT_NEAREST_EVEN));
}
static uint64_t truncated_half(const Lane *lane, unsigned source) {
  return soft_encode(&soft_f16, gcn_real(lane, source), SOFT_TOWARD_ZERO);
}

// Angles are in turns. Each is first brought within a quarter turn of 0, so that the zeros are exact.
static double sine_of_turns(double turns) {
  double part = remainder(turns, 1);
  if (fabs(part) > 0.25) part = copysign(0.5, part) - part;
  return part == 0 && turns != 0 ? 0 : sin(2 * M_PI * part);
}

OPERATION(add, sum_of(lane, gcn_real(lane, 0), gcn_real(lane, 1)))
OPERATION(subtract, sum_of(lane, gcn_real(lane, 0), soft_negate(gcn_real(lane, 1))))
OPERATION(multiply, gcn_rounded(lane, product_of(lane)))
OPERATION(fuse, gcn_rounded(lane, gcn_fused_sum(lane)))
OPERATION(fuse_in_f32, gcn_rounded(lane, as_f32(gcn_fused_sum(lane))))
OPERATION(multiply_then_add, sum_of(lane, soft_decode(source_format(lane, 2), multiply(lane)), gcn_real(lane, 2)))
OPERATION(round_to_integer, gcn_rounded(lane, soft_round_to_multiple(gcn_real(lane, 0), 0, lane->form->parameter)))
OPERATION(reciprocal, gcn_rounded(lane, soft_divide(soft_from_integer(1), gcn_real(lane, 0))))
OPERATION(square_root, gcn_rounded(lane, soft_square_root(gcn_real(lane, 0))))
OPERATION(reciprocal_root, from_double(lane, 1 / sqrt(gcn_double(lane, 0))))
OPERATION(power_of_two, from_double(lane, exp2(gcn_double(lane, 0))))
OPERATION(logarithm, from_double(lane, log2(gcn_double(lane, 0))))
OPERATION(sine, from_double(lane, sine_of_turns(gcn_double(lane, 0))))
OPERATION(cosine, from_double(lane, sine_of_turns(0.25 - fabs(remainder(gcn_double(lane, 0), 1)))))
OPERATION(convert, gcn_rounded(lane, gcn_real(lane, 0)))
OPERATION(from_integer, gcn_rounded(lane, soft_from_integer(a)))
OPERATION(from_byte, gcn_rounded(lane, soft_from_integer(a >> 8 * lane->form->parameter & 0xff)))
OPERATION(to_integer, soft_to_integer(gcn_real(lane, 0), lane->form->parameter, least_of(lane->form->result),
                                      greatest_of(lane->form->result)))
OPERATION(pack_halves, truncated_half(lane, 0) | truncated_half(lane, 1) << 16)

static Int128 scale(const Lane *lane) {
  SoftNumber number = gcn_real(lane, 0);
  number.exponent += (int)saturated(I16, lane->in[1]);
  return gcn_rounded(lane, number);
}

static Int128 fraction(const Lane *lane) {
  SoftNumber number = gcn_real(lane, 0);
  uint64_t bits = sum_of(lane, number, soft_negate(soft_round_to_multiple(number, 0, SOFT_DOWN)));
  return bits - (bits == from_double(lane, 1)); // it stays below 1
}

static Int128 mantissa(const Lane *lane) { return from_double(lane, frexp(gcn_double(lane, 0), &(int){0})); }

static Int128 exponent(const Lane *lane) {
  double value = gcn_double(lane, 0);
  return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

// A NaN gives way to a number, except for a signalling one in IEEE mode. -0 is less than +0.
static uint64_t extreme(const Lane *lane, uint64_t a, uint64_t b, bool greatest) {
  const SoftFormat *format = source_format(lane, 0);
  bool signals = lane->mode & MODE_IEEE;
  if (signals && soft_is_nan(format, a) && !(a & quiet_bit(format))) return a | quiet_bit(format);
  if (signals && soft_is_nan(format, b) && !(b & quiet_bit(format))) return b | quiet_bit(format);
  if (soft_is_nan(format, a)) return b;
  if (soft_is_nan(format, b)) return a;
  double x = soft_to_double(format, a), y = soft_to_double(format, b);
  return (x == y ? a < b : x > y) == greatest ? a : b;
}

// Of all the sources. The parameter says whether it is the greatest.
static Int128 extreme_of_sources(const Lane *lane) {
  uint64_t result = source_bits(lane, 0);
  for (unsigned i = 1; lane->form->sources[i]; i++)
    result = extreme(lane, result, source_bits(lane, i), lane->form->parameter);
  return result;
}

// The greater of the two that are left without the first greatest. With a NaN among the sources, it is their minimum.
static Int128 median(const Lane *lane) {
  const SoftFormat *format = source_format(lane, 0);
  uint64_t a = source_bits(lane, 0), b = source_bits(lane, 1), c = source_bits(lane, 2);
  if (soft_is_nan(format, a) || soft_is_nan(format, b) || soft_is_nan(format, c)) return extreme_of_sources(lane);
  double greatest = soft_to_double(format, extreme(lane, extreme(lane, a, b, true), c, true));
  if (greatest == gcn_double(lane, 0)) return extreme(lane, b, c, true);
  return extreme(lane, a, greatest == gcn_double(lane, 1) ? c : b, true);
}

#define UNARY(name, function, ...) \
  {FORM(name "_f16", function, F16, F16), __VA_ARGS__}, \
  {FORM(name "_f32", function, F32, F32), __VA_ARGS__}, \
  {FORM(name "_f64", function, F64, F64), __VA_ARGS__}
#define BINARY(name, function, ...) \
  {FORM(name "_f16", function, F16, F16, F16), __VA_ARGS__}, \
  {FORM(name "_f32", function, F32, F32, F32), __VA_ARGS__}, \
  {FORM(name "_f64", function, F64, F64, F64), __VA_ARGS__}
#define APPROXIMATE(name, function) \
  {FORM(name "_f16", function, F16, F16)}, \
  {FORM(name "_f32", function, F32, F32), FLUSHES}, \
  {FORM(name "_f64", function, F64, F64), ROUGH}
#define TERNARY(name, function, f16_traits, traits, parameter) \
  {FORM(name "_f16", function, F16, F16, F16, F16), (f16_traits) | (traits), parameter}, \
  {FORM(name "_f32", function, F32, F32, F32, F32), traits, parameter}, \
  {FORM(name "_f64", function, F64, F64, F64, F64), traits, parameter}
#define INTEGER_CONVERSIONS(float_name, Float, integer_name, Integer) \
  {FORM("v_cvt_" float_name "_" integer_name, from_integer, Float, Integer)}, \
  {FORM("v_cvt_" integer_name "_" float_name, to_integer, Integer, Float), 0, SOFT_TOWARD_ZERO}

// Not every opcode exists in all three widths, but the assembler has seen to that.
static const Form forms[] = {
    BINARY("v_add", add, 0),
    BINARY("v_sub", subtract, 0),
    BINARY("v_subrev", subtract, REVERSED),
    BINARY("v_mul", multiply, 0),
    BINARY("v_min", extreme_of_sources, 0, false),
    BINARY("v_max", extreme_of_sources, 0, true),
    TERNARY("v_min3", extreme_of_sources, KEEPS_HALF, 0, false),
    TERNARY("v_max3", extreme_of_sources, KEEPS_HALF, 0, true),
    TERNARY("v_med3", median, KEEPS_HALF, 0, false),
    TERNARY("v_fma", fuse, KEEPS_HALF, 0, 0),
    TERNARY("v_fmac", fuse, 0, ACCUMULATES, 0),
    TERNARY("v_fmaak", fuse, 0, 0, 0),
    TERNARY("v_fmamk", fuse, 0, 0, 0),
    TERNARY("v_mad", multiply_then_add, KEEPS_HALF, FLUSHES, 0),
    TERNARY("v_mac", multiply_then_add, 0, FLUSHES | ACCUMULATES, 0),
    TERNARY("v_madak", multiply_then_add, 0, FLUSHES, 0),
    TERNARY("v_madmk", multiply_then_add, 0, FLUSHES, 0),
    {FORM("v_fma_legacy_f16", fuse, F16, F16, F16, F16)},
    {FORM("v_fma_mix_f32", fuse, F32, F32, F32, F32), MIXED},
    {FORM("v_fma_mixlo_f16", fuse_in_f32, F16, F32, F32, F32), MIXED | KEEPS_HALF},
    {FORM("v_fma_mixhi_f16", fuse_in_f32, F16, F32, F32, F32), MIXED | KEEPS_HALF | HIGH_HALF},

    BINARY("v_pk_add", add, PACKED),
    BINARY("v_pk_mul", multiply, PACKED),
    {FORM("v_pk_min_f16", extreme_of_sources, F16, F16, F16), PACKED, false},
    {FORM("v_pk_max_f16", extreme_of_sources, F16, F16, F16), PACKED, true},
    {FORM("v_pk_fma_f16", fuse, F16, F16, F16, F16), PACKED},
    {FORM("v_pk_fma_f32", fuse, F32, F32, F32, F32), PACKED},

    UNARY("v_trunc", round_to_integer, 0, SOFT_TOWARD_ZERO),
    UNARY("v_floor", round_to_integer, 0, SOFT_DOWN),
    UNARY("v_ceil", round_to_integer, 0, SOFT_UP),
    UNARY("v_rndne", round_to_integer, 0, SOFT_NEAREST_EVEN),
    UNARY("v_fract", fraction, 0),
    UNARY("v_frexp_mant", mantissa, 0),
    {FORM("v_frexp_exp_i16_f16", exponent, I16, F16)},
    {FORM("v_frexp_exp_i32_f32", exponent, I32, F32)},
    {FORM("v_frexp_exp_i32_f64", exponent, I32, F64)},
    {FORM("v_ldexp_f16", scale, F16, F16, I16)},
    {FORM("v_ldexp_f32", scale, F32, F32, I32)},
    {FORM("v_ldexp_f64", scale, F64, F64, I32)},

    APPROXIMATE("v_rcp", reciprocal),
    APPROXIMATE("v_rcp_iflag", reciprocal),
    APPROXIMATE("v_sqrt", square_root),
    APPROXIMATE("v_rsq", reciprocal_root),
    APPROXIMATE("v_exp", power_of_two),
    APPROXIMATE("v_log", logarithm),
    UNARY("v_sin", sine, 0),
    UNARY("v_cos", cosine, 0),

    {FORM("v_cvt_f16_f32", convert, F16, F32)},
    {FORM("v_cvt_f32_f16", convert, F32, F16)},
    {FORM("v_cvt_f32_f64", convert, F32, F64)},
    {FORM("v_cvt_f64_f32", convert, F64, F32)},
    {FORM("v_cvt_pkrtz_f16_f32", pack_halves, U32, F32, F32)},
    INTEGER_CONVERSIONS("f16", F16, "i16", I16),
    INTEGER_CONVERSIONS("f16", F16, "u16", U16),
    INTEGER_CONVERSIONS("f32", F32, "i32", I32),
    INTEGER_CONVERSIONS("f32", F32, "u32", U32),
    INTEGER_CONVERSIONS("f64", F64, "i32", I32),
    INTEGER_CONVERSIONS("f64", F64, "u32", U32),
    {FORM("v_cvt_flr_i32_f32", to_integer, I32, F32), 0, SOFT_DOWN},
    {FORM("v_cvt_f32_ubyte0", from_byte, F32, U32), 0, 0},
    {FORM("v_cvt_f32_ubyte1", from_byte, F32, U32), 0, 1},
    {FORM("v_cvt_f32_ubyte2", from_byte, F32, U32), 0, 2},
    {FORM("v_cvt_f32_ubyte3", from_byte, F32, U32), 0, 3},
};

DEFINE_FORM_TABLE(gcn_find_float_form, forms)
