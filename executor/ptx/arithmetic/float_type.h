// Floating-point types as run-time data, and what the .ftz, .sat and .relu modifiers do to a value.
#pragma once

#include "executor/common/soft.h"
#include "executor/ptx/arithmetic/lanes.h"

#define F16_TYPES (TYPES(PTX_F16) | TYPES(PTX_F16X2))
#define HALF_TYPES (F16_TYPES | TYPES(PTX_BF16) | TYPES(PTX_BF16X2))
#define FULL_TYPES (TYPES(PTX_F32) | TYPES(PTX_F64))

// In the order of SoftRounding.
#define ROUNDING_MODES "rn|rz|rm|rp"

typedef struct {
  const SoftFormat *format; // NULL where the type is not a floating-point one
  unsigned parts;           // 2 where it is packed
  unsigned part_bits;
} FloatType;

FloatType float_type(PtxType);

static inline uint64_t float_part(FloatType type, uint64_t bits, unsigned index) {
  return bits >> index * type.part_bits & low_bits(type.part_bits);
}

static inline uint64_t canonical_nan(const SoftFormat *format) { return soft_sign_bit(format) - 1; }

static inline uint64_t infinity_bits(const SoftFormat *format) {
  return low_bits(format->exponent_bits) << (format->fraction_bits + format->padding_bits);
}

static inline uint64_t one_bits(const SoftFormat *format) { return infinity_bits(format) >> 1 & infinity_bits(format); }

typedef struct {
  bool flushes;   // subnormals to zero
  bool saturates; // to [0, 1], and NaN to 0
  bool rectifies; // negative numbers to 0
} Clamps;

uint64_t apply_clamps(Clamps, const SoftFormat *, uint64_t bits);
// Rounds a result. .ftz flushes it if it would be below the normal range even when rounded to full precision.
uint64_t encode_flushing(Clamps, const SoftFormat *, SoftNumber, SoftRounding);

// The host's view of a register.
static inline float as_f32(uint64_t bits) {
  return (union {
           uint32_t bits;
           float value;
         }){.bits = bits}
      .value;
}
static inline double as_f64(uint64_t bits) {
  return (union {
           uint64_t bits;
           double value;
         }){.bits = bits}
      .value;
}
static inline uint32_t f32_bits(float value) {
  return (union {
           float value;
           uint32_t bits;
         }){.value = value}
      .bits;
}
static inline uint64_t f64_bits(double value) {
  return (union {
           double value;
           uint64_t bits;
         }){.value = value}
      .bits;
}
