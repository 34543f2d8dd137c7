// The soft arithmetic of soft.h. Inexact intermediate results are rounded to odd, with enough bits to spare that
// the one real rounding, in soft_round_to_multiple(), gives the correctly rounded result.
#include "executor/common/soft.h"

#include <string.h>

const SoftFormat soft_f64 = {11, 52, 0, SOFT_IEEE};
const SoftFormat soft_f32 = {8, 23, 0, SOFT_IEEE};
const SoftFormat soft_tf32 = {8, 10, 13, SOFT_IEEE};
const SoftFormat soft_bf16 = {8, 7, 0, SOFT_IEEE};
const SoftFormat soft_f16 = {5, 10, 0, SOFT_IEEE};
const SoftFormat soft_e5m2 = {5, 2, 0, SOFT_IEEE};
const SoftFormat soft_e4m3 = {4, 3, 0, SOFT_NO_INFINITY};
const SoftFormat soft_e3m2 = {3, 2, 0, SOFT_ALL_FINITE};
const SoftFormat soft_e2m3 = {2, 3, 0, SOFT_ALL_FINITE};
const SoftFormat soft_e2m1 = {2, 1, 0, SOFT_ALL_FINITE};

static const SoftNumber not_a_number = {.kind = SOFT_NAN};

static SoftNumber infinity(bool negative) { return (SoftNumber){.kind = SOFT_INFINITE, .negative = negative}; }
static SoftNumber zero(bool negative) { return (SoftNumber){.negative = negative}; }

static int bit_length(Uint128 value) {
  uint64_t high = value >> 64, low = value;
  if (high) return 128 - __builtin_clzll(high);
  return low ? 64 - __builtin_clzll(low) : 0;
}

static Uint128 shift_right_to_odd(Uint128 value, int count) {
  if (count >= 128) return value != 0;
  return value >> count | (value >> count << count != value);
}

// The same value, with a significand of `length` bits: no fewer than it has.
static SoftNumber widened(SoftNumber number, int length) {
  int shift = length - bit_length(number.significand);
  number.significand <<= shift;
  number.exponent -= shift;
  return number;
}

// The exponent of a subnormal's lowest bit.
static int lowest_exponent(const SoftFormat *format) {
  return 2 - (1 << (format->exponent_bits - 1)) - format->fraction_bits;
}

static uint64_t full_magnitude(const SoftFormat *format) { return (soft_sign_bit(format) - 1) >> format->padding_bits; }

static uint64_t magnitude_of(const SoftFormat *format, uint64_t bits) {
  return bits >> format->padding_bits & full_magnitude(format);
}

static uint64_t last_finite_magnitude(const SoftFormat *format) {
  if (format->specials == SOFT_IEEE) return full_magnitude(format) ^ UINT64_C(1) << format->fraction_bits;
  return full_magnitude(format) - (format->specials == SOFT_NO_INFINITY);
}

// Infinity, or the largest finite number where there is none.
static uint64_t last_ordered_magnitude(const SoftFormat *format) {
  return last_finite_magnitude(format) + (format->specials == SOFT_IEEE);
}

bool soft_is_nan(const SoftFormat *format, uint64_t bits) {
  return magnitude_of(format, bits) > last_ordered_magnitude(format);
}

bool soft_is_subnormal(const SoftFormat *format, uint64_t bits) {
  uint64_t magnitude = magnitude_of(format, bits);
  return magnitude && !(magnitude >> format->fraction_bits);
}

uint64_t soft_flush_subnormal(const SoftFormat *format, uint64_t bits) {
  return soft_is_subnormal(format, bits) ? bits & soft_sign_bit(format) : bits;
}

uint64_t soft_clamp_to_finite(const SoftFormat *format, uint64_t bits) {
  if (magnitude_of(format, bits) != last_ordered_magnitude(format)) return bits;
  return (bits & soft_sign_bit(format)) | last_finite_magnitude(format) << format->padding_bits;
}

SoftNumber soft_decode(const SoftFormat *format, uint64_t bits) {
  bool negative = bits & soft_sign_bit(format);
  uint64_t magnitude = magnitude_of(format, bits);
  if (magnitude > last_finite_magnitude(format))
    return (SoftNumber){.kind = soft_is_nan(format, bits) ? SOFT_NAN : SOFT_INFINITE, .negative = negative};
  uint64_t hidden_bit = UINT64_C(1) << format->fraction_bits, fraction = magnitude & (hidden_bit - 1);
  int field = (int)(magnitude >> format->fraction_bits);
  if (field == 0) return (SoftNumber){fraction, lowest_exponent(format), SOFT_FINITE, negative};
  return (SoftNumber){hidden_bit | fraction, lowest_exponent(format) + field - 1, SOFT_FINITE, negative};
}

// `tail` is the last kept bit, the first lost bit, and whether any other was lost.
static bool rounds_away(unsigned tail, bool negative, SoftRounding rounding) {
  bool odd = tail & 4, half = tail & 2, beyond_half = tail & 1;
  if (rounding == SOFT_NEAREST_EVEN) return half && (beyond_half || odd);
  if (rounding == SOFT_NEAREST_AWAY) return half;
  return (half || beyond_half) && rounding == (negative ? SOFT_DOWN : SOFT_UP);
}

SoftNumber soft_round_to_multiple(SoftNumber number, int exponent, SoftRounding rounding) {
  int lost = exponent - number.exponent;
  if (number.kind != SOFT_FINITE || lost <= 0) return number;
  Uint128 guarded = lost == 1 ? number.significand << 1 : shift_right_to_odd(number.significand, lost - 2);
  number.significand = (guarded >> 2) + rounds_away(guarded & 7, number.negative, rounding);
  number.exponent = exponent;
  return number;
}

static uint64_t encode_magnitude(const SoftFormat *format, SoftNumber number, SoftRounding rounding) {
  if (number.kind == SOFT_INFINITE) return last_ordered_magnitude(format);
  if (!number.significand) return 0;
  int exponent = number.exponent + bit_length(number.significand) - 1 - format->fraction_bits;
  if (exponent < lowest_exponent(format)) exponent = lowest_exponent(format);
  number = soft_round_to_multiple(number, exponent, rounding);

  // The hidden bit, and a carry out of the rounding, both add to the exponent field.
  Uint128 magnitude = (number.significand << (number.exponent - exponent)) +
                      ((Uint128)(exponent - lowest_exponent(format)) << format->fraction_bits);
  if (magnitude <= last_finite_magnitude(format)) return magnitude;
  return rounds_away(3, number.negative, rounding) ? last_ordered_magnitude(format) : last_finite_magnitude(format);
}

uint64_t soft_encode(const SoftFormat *format, SoftNumber number, SoftRounding rounding) {
  if (number.kind == SOFT_NAN) return full_magnitude(format) << format->padding_bits;
  uint64_t sign = number.negative ? soft_sign_bit(format) : 0;
  return sign | encode_magnitude(format, number, rounding) << format->padding_bits;
}

uint64_t soft_convert(const SoftFormat *to, const SoftFormat *from, uint64_t bits, SoftRounding rounding) {
  return soft_encode(to, soft_decode(from, bits), rounding);
}

double soft_to_double(const SoftFormat *format, uint64_t bits) {
  uint64_t wide = soft_convert(&soft_f64, format, bits, SOFT_NEAREST_EVEN);
  double value;
  memcpy(&value, &wide, sizeof value);
  return value;
}

uint64_t soft_from_double(const SoftFormat *format, double value, SoftRounding rounding) {
  uint64_t wide;
  memcpy(&wide, &value, sizeof wide);
  return soft_convert(format, &soft_f64, wide, rounding);
}

static SoftNumber add_nonzero(SoftNumber a, SoftNumber b, SoftRounding rounding) {
  enum { LENGTH = 126 }; // room for a carry, and for the guard bit of a rounding
  a = widened(a, LENGTH);
  b = widened(b, LENGTH);
  bool a_is_larger = a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
  SoftNumber sum = a_is_larger ? a : b, smaller = a_is_larger ? b : a;
  Uint128 aligned = shift_right_to_odd(smaller.significand, sum.exponent - smaller.exponent);
  sum.significand = a.negative == b.negative ? sum.significand + aligned : sum.significand - aligned;
  return sum.significand ? sum : zero(rounding == SOFT_DOWN);
}

SoftNumber soft_add(SoftNumber a, SoftNumber b, SoftRounding rounding) {
  if (a.kind == SOFT_NAN || b.kind == SOFT_NAN) return not_a_number;
  if (a.kind == SOFT_INFINITE) return b.kind == SOFT_INFINITE && a.negative != b.negative ? not_a_number : a;
  if (b.kind == SOFT_INFINITE) return b;
  if (a.significand && b.significand) return add_nonzero(a, b, rounding);
  if (a.significand || b.significand) return a.significand ? a : b;
  return a.negative == b.negative ? a : zero(rounding == SOFT_DOWN);
}

SoftNumber soft_multiply(SoftNumber a, SoftNumber b) {
  bool negative = a.negative != b.negative;
  if (a.kind == SOFT_NAN || b.kind == SOFT_NAN) return not_a_number;
  if (a.kind == SOFT_INFINITE || b.kind == SOFT_INFINITE)
    return soft_is_zero(a) || soft_is_zero(b) ? not_a_number : infinity(negative);
  return (SoftNumber){a.significand * b.significand, a.exponent + b.exponent, SOFT_FINITE, negative};
}

SoftNumber soft_divide(SoftNumber dividend, SoftNumber divisor) {
  bool negative = dividend.negative != divisor.negative;
  if (dividend.kind == SOFT_NAN || divisor.kind == SOFT_NAN) return not_a_number;
  if (dividend.kind == SOFT_INFINITE) return divisor.kind == SOFT_INFINITE ? not_a_number : infinity(negative);
  if (soft_is_zero(divisor)) return soft_is_zero(dividend) ? not_a_number : infinity(negative);
  if (divisor.kind == SOFT_INFINITE || soft_is_zero(dividend)) return zero(negative);
  dividend = widened(dividend, 126);
  divisor = widened(divisor, 64);
  Uint128 quotient = dividend.significand / divisor.significand;
  bool inexact = quotient * divisor.significand != dividend.significand;
  return (SoftNumber){quotient | inexact, dividend.exponent - divisor.exponent, SOFT_FINITE, negative};
}

SoftNumber soft_square_root(SoftNumber number) {
  if (soft_is_zero(number)) return number;
  if (number.kind == SOFT_NAN || number.negative) return not_a_number;
  if (number.kind == SOFT_INFINITE) return number;
  number = widened(number, 125);
  if (number.exponent % 2) number = widened(number, 126);

  // Newton's iteration falls from any overestimate to the floor of the root, and stops falling there.
  Uint128 root, next = (Uint128)1 << 63;
  do {
    root = next;
    next = (root + number.significand / root) / 2;
  } while (next < root);
  return (SoftNumber){root | (root * root != number.significand), number.exponent / 2, SOFT_FINITE, false};
}

SoftNumber soft_from_integer(Int128 value) {
  return (SoftNumber){value < 0 ? -(Uint128)value : (Uint128)value, 0, SOFT_FINITE, value < 0};
}

Int128 soft_to_integer(SoftNumber number, SoftRounding rounding, Int128 lowest, Int128 highest) {
  number = soft_round_to_multiple(number, 0, rounding);
  if (number.kind == SOFT_NAN || soft_is_zero(number)) return 0;
  if (number.kind == SOFT_INFINITE || bit_length(number.significand) + number.exponent > 64)
    return number.negative ? lowest : highest;
  Int128 magnitude = (Int128)(number.significand << number.exponent);
  Int128 value = number.negative ? -magnitude : magnitude;
  if (value < lowest) return lowest;
  return value > highest ? highest : value;
}
