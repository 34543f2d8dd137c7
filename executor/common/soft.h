// Vendor-neutral floating-point arithmetic in integers. An operation is three steps: decode the operands, compute
// on unrounded numbers, and encode, which rounds once. So any mix of formats works, and a fused multiply-add is
// soft_add(soft_multiply(a, b), c). NaN payloads, flushing and saturation differ by vendor and are left to the
// executors. Nothing here is shared with the references, and nothing depends on the host's rounding mode.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 Uint128;
typedef __int128 Int128;

typedef enum { SOFT_NEAREST_EVEN, SOFT_TOWARD_ZERO, SOFT_DOWN, SOFT_UP, SOFT_NEAREST_AWAY } SoftRounding;

typedef enum {
  SOFT_IEEE,        // the top exponent holds infinities and NaNs
  SOFT_NO_INFINITY, // only the all-ones magnitude is a NaN
  SOFT_ALL_FINITE,
} SoftSpecials;

typedef struct {
  int exponent_bits, fraction_bits;
  int padding_bits; // below the fraction: ignored when decoding, zero when encoding
  SoftSpecials specials;
} SoftFormat;

extern const SoftFormat soft_f64, soft_f32, soft_tf32, soft_bf16, soft_f16;
extern const SoftFormat soft_e5m2, soft_e4m3, soft_e3m2, soft_e2m3, soft_e2m1;

typedef enum { SOFT_FINITE, SOFT_INFINITE, SOFT_NAN } SoftKind;

// A finite number is significand * 2^exponent. A decoded significand is the format's own, with its hidden bit and
// not normalised. An inexact result keeps 60 bits or more, and the lowest is set to stand for all that was lost.
typedef struct {
  Uint128 significand;
  int exponent;
  SoftKind kind;
  bool negative;
} SoftNumber;

static inline uint64_t soft_sign_bit(const SoftFormat *format) {
  return UINT64_C(1) << (format->exponent_bits + format->fraction_bits + format->padding_bits);
}
static inline bool soft_is_zero(SoftNumber number) { return number.kind == SOFT_FINITE && !number.significand; }
static inline SoftNumber soft_negate(SoftNumber number) {
  number.negative = !number.negative;
  return number;
}

// Bits above the sign are ignored.
SoftNumber soft_decode(const SoftFormat *, uint64_t bits);
// Every NaN becomes the positive all-ones magnitude. A format with no infinity saturates.
uint64_t soft_encode(const SoftFormat *, SoftNumber, SoftRounding);
uint64_t soft_convert(const SoftFormat *to, const SoftFormat *from, uint64_t bits, SoftRounding);

// Every format is a subset of double, so the first is exact.
double soft_to_double(const SoftFormat *, uint64_t bits);
uint64_t soft_from_double(const SoftFormat *, double value, SoftRounding);

bool soft_is_nan(const SoftFormat *, uint64_t bits);
bool soft_is_subnormal(const SoftFormat *, uint64_t bits);
uint64_t soft_flush_subnormal(const SoftFormat *, uint64_t bits); // to a zero of the same sign
uint64_t soft_clamp_to_finite(const SoftFormat *, uint64_t bits); // an infinity to the largest number of its sign

// Operands are decoded numbers; those of soft_add() may also be products of two. `rounding` gives the sign of an
// exact zero sum.
SoftNumber soft_add(SoftNumber, SoftNumber, SoftRounding rounding);
SoftNumber soft_multiply(SoftNumber, SoftNumber);
SoftNumber soft_divide(SoftNumber dividend, SoftNumber divisor);
SoftNumber soft_square_root(SoftNumber);

// To a multiple of 2^exponent: 0 rounds to an integer.
SoftNumber soft_round_to_multiple(SoftNumber, int exponent, SoftRounding);
SoftNumber soft_from_integer(Int128);
// Saturates at the bounds, which must fit in 65 bits. A NaN gives 0.
Int128 soft_to_integer(SoftNumber, SoftRounding, Int128 lowest, Int128 highest);
