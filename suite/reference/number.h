// The element types of buffers, and their values. An element is handled as its bit pattern, zero-extended
// to 64 bits. Every floating-point type here is a subset of double, which is how values are exchanged.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum { KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT } NumberKind;

typedef enum {
  SPECIALS_IEEE,     // the top exponent holds infinities and NaNs
  SPECIALS_NAN_ONLY, // no infinity; only the all-ones magnitude is a NaN
  SPECIALS_FNUZ,     // no infinity; the only NaN is in the place of -0, and the exponent's bias is 1 greater
  SPECIALS_NONE,     // every pattern is finite
} Specials;

// X(name, storage bits, kind, exponent bits, fraction bits, unused low bits, specials)
#define NUMBER_TYPES(X) \
  X(b1, 1, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(u4, 4, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(s4, 4, KIND_SIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(u8, 8, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(s8, 8, KIND_SIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(u16, 16, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(s16, 16, KIND_SIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(u32, 32, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(s32, 32, KIND_SIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(u64, 64, KIND_UNSIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(s64, 64, KIND_SIGNED, 0, 0, 0, SPECIALS_NONE) \
  X(e2m1, 4, KIND_FLOAT, 2, 1, 0, SPECIALS_NONE) \
  X(e2m1_byte, 8, KIND_FLOAT, 2, 1, 2, SPECIALS_NONE) \
  X(e2m3, 8, KIND_FLOAT, 2, 3, 0, SPECIALS_NONE) \
  X(e3m2, 8, KIND_FLOAT, 3, 2, 0, SPECIALS_NONE) \
  X(e4m3, 8, KIND_FLOAT, 4, 3, 0, SPECIALS_NAN_ONLY) \
  X(e5m2, 8, KIND_FLOAT, 5, 2, 0, SPECIALS_IEEE) \
  X(e4m3fnuz, 8, KIND_FLOAT, 4, 3, 0, SPECIALS_FNUZ) \
  X(e5m2fnuz, 8, KIND_FLOAT, 5, 2, 0, SPECIALS_FNUZ) \
  X(f16, 16, KIND_FLOAT, 5, 10, 0, SPECIALS_IEEE) \
  X(bf16, 16, KIND_FLOAT, 8, 7, 0, SPECIALS_IEEE) \
  X(tf32, 32, KIND_FLOAT, 8, 10, 13, SPECIALS_IEEE) \
  X(f32, 32, KIND_FLOAT, 8, 23, 0, SPECIALS_IEEE) \
  X(f64, 64, KIND_FLOAT, 11, 52, 0, SPECIALS_IEEE)

// Lower case, so that a variant list can paste one token into a type, a case name and a PTX mnemonic.
#define TYPE_ENUMERATOR(name, ...) TYPE_##name,
typedef enum { NUMBER_TYPES(TYPE_ENUMERATOR) TYPE_COUNT } Type;

typedef struct {
  const char *name;
  int bits;
  NumberKind kind;
  int exponent_bits, fraction_bits, padding_bits;
  Specials specials;
} TypeInfo;

extern const TypeInfo type_info[TYPE_COUNT];

typedef enum { ROUND_rn, ROUND_rz, ROUND_rm, ROUND_rp, ROUND_rna } Rounding; // PTX's names

static inline bool is_float(Type type) { return type_info[type].kind == KIND_FLOAT; }
static inline uint64_t type_mask(Type type) { return UINT64_MAX >> (64 - type_info[type].bits); }

// As ldexp(), whose calls would take much of the references' time.
static inline double times_power_of_two(double value, int exponent) {
  if (exponent < -1022 || exponent > 1023) return ldexp(value, exponent);
  uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return value * power;
}

size_t storage_bytes(Type, size_t count);

// Elements narrower than a byte are packed from the low bits up.
uint64_t load_element(Type, const void *array, size_t index);
void store_element(Type, void *array, size_t index, uint64_t bits);

int64_t integer_value(Type, uint64_t bits); // sign-extended where the type is signed
double number_value(Type, uint64_t bits);   // exact, but for 64-bit integers

// Rounds once. Past the largest finite value, a type with no infinity saturates.
uint64_t round_to_float(Type, double value, Rounding);
// A float is rounded to nearest. An integer is truncated, must fit in an int64_t, and wraps.
uint64_t number_bits(Type, double value);

double largest_finite(Type);
double smallest_normal(Type);
double unit_in_last_place(Type, double value);
