#include "suite/reference/number.h"

#include <math.h>
#include <string.h>

#define TYPE_ROW(name, ...) {#name, __VA_ARGS__},
const TypeInfo type_info[TYPE_COUNT] = {NUMBER_TYPES(TYPE_ROW)};

size_t storage_bytes(Type type, size_t count) { return (count * type_info[type].bits + 7) / 8; }

// A copy of each fixed size is one host instruction, where a copy of any size is a call.
static inline void copy_element(Type type, void *to, const void *from) {
  if (type_info[type].bits == 32)
    memcpy(to, from, 4);
  else if (type_info[type].bits == 64)
    memcpy(to, from, 8);
  else if (type_info[type].bits == 16)
    memcpy(to, from, 2);
  else
    memcpy(to, from, 1);
}

uint64_t load_element(Type type, const void *array, size_t index) {
  size_t bit = index * type_info[type].bits;
  uint64_t bits = 0;
  copy_element(type, &bits, (const uint8_t *)array + bit / 8);
  return bits >> bit % 8 & type_mask(type);
}

void store_element(Type type, void *array, size_t index, uint64_t bits) {
  size_t bit = index * type_info[type].bits;
  uint8_t *first = (uint8_t *)array + bit / 8;
  uint64_t mask = type_mask(type) << bit % 8;
  uint64_t merged = (*first & ~mask) | (bits << bit % 8 & mask);
  copy_element(type, first, &merged);
}

int64_t integer_value(Type type, uint64_t bits) {
  uint64_t sign = type_info[type].kind == KIND_SIGNED ? UINT64_C(1) << (type_info[type].bits - 1) : 0;
  return (int64_t)(((bits & type_mask(type)) ^ sign) - sign);
}

static int minimum_exponent(const TypeInfo *info) {
  return 2 - (1 << (info->exponent_bits - 1)) - (info->specials == SPECIALS_FNUZ);
}

// A magnitude is the exponent and fraction fields together. Magnitudes are ordered as their values are.
static uint64_t all_ones_magnitude(const TypeInfo *info) {
  return (UINT64_C(1) << (info->exponent_bits + info->fraction_bits)) - 1;
}

static uint64_t largest_magnitude(const TypeInfo *info) {
  uint64_t reserved = info->specials == SPECIALS_IEEE ? UINT64_C(1) << info->fraction_bits
                                                      : (uint64_t)(info->specials == SPECIALS_NAN_ONLY);
  return all_ones_magnitude(info) - reserved;
}

static double magnitude_value(const TypeInfo *info, uint64_t magnitude) {
  uint64_t largest = largest_magnitude(info);
  if (magnitude > largest) return info->specials == SPECIALS_IEEE && magnitude == largest + 1 ? INFINITY : NAN;
  int binades = (int)(magnitude >> info->fraction_bits);
  if (binades > 0) binades--; // subnormals share the exponent of the first normal binade
  uint64_t significand = magnitude - ((uint64_t)binades << info->fraction_bits);
  return times_power_of_two((double)(int64_t)significand, minimum_exponent(info) + binades - info->fraction_bits);
}

double number_value(Type type, uint64_t bits) {
  const TypeInfo *info = &type_info[type];
  if (info->kind == KIND_UNSIGNED) return (double)(bits & type_mask(type));
  if (info->kind == KIND_SIGNED) return (double)integer_value(type, bits);
  bits >>= info->padding_bits;
  if (info->specials == SPECIALS_FNUZ && bits == all_ones_magnitude(info) + 1) return NAN;
  double value = magnitude_value(info, bits & all_ones_magnitude(info));
  return bits & (all_ones_magnitude(info) + 1) ? -value : value;
}

static int binade_exponent(const TypeInfo *info, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023; // for zero and subnormal doubles, below every type's minimum
  return exponent < minimum_exponent(info) ? minimum_exponent(info) : exponent;
}

static bool rounds_toward_zero(Rounding rounding, bool negative) {
  return rounding == ROUND_rz || rounding == (negative ? ROUND_rp : ROUND_rm);
}

static uint64_t round_magnitude(const TypeInfo *info, double value, Rounding rounding) {
  uint64_t largest = largest_magnitude(info);
  uint64_t overflow = largest + (info->specials == SPECIALS_IEEE);
  if (isinf(value)) return overflow;

  int exponent = binade_exponent(info, value);
  double scaled = times_power_of_two(fabs(value), info->fraction_bits - exponent);
  int64_t whole = (int64_t)scaled;
  uint64_t magnitude = whole + ((uint64_t)(exponent - minimum_exponent(info)) << info->fraction_bits);
  double rest = scaled - (double)whole;
  if (rounds_toward_zero(rounding, signbit(value))) return magnitude > largest ? largest : magnitude;

  if (rounding == ROUND_rn)
    magnitude += rest > 0.5 || (rest == 0.5 && magnitude % 2);
  else
    magnitude += rounding == ROUND_rna ? rest >= 0.5 : rest > 0;
  return magnitude > largest ? overflow : magnitude;
}

uint64_t round_to_float(Type type, double value, Rounding rounding) {
  const TypeInfo *info = &type_info[type];
  bool unsigned_zero = info->specials == SPECIALS_FNUZ;
  if (isnan(value)) return (all_ones_magnitude(info) + unsigned_zero) << info->padding_bits;
  uint64_t magnitude = round_magnitude(info, value, rounding);
  uint64_t sign = signbit(value) && (magnitude || !unsigned_zero) ? all_ones_magnitude(info) + 1 : 0;
  return (sign | magnitude) << info->padding_bits;
}

uint64_t number_bits(Type type, double value) {
  return is_float(type) ? round_to_float(type, value, ROUND_rn) : (uint64_t)(int64_t)value & type_mask(type);
}

double largest_finite(Type type) { return magnitude_value(&type_info[type], largest_magnitude(&type_info[type])); }

double smallest_normal(Type type) { return times_power_of_two(1, minimum_exponent(&type_info[type])); }

double unit_in_last_place(Type type, double value) {
  const TypeInfo *info = &type_info[type];
  return times_power_of_two(1, binade_exponent(info, isfinite(value) ? value : largest_finite(type)) -
                                   info->fraction_bits);
}
