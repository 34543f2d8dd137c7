// Integer types as run-time data. With a mask and a sign bit, one branch-free handler serves every width and
// signedness of an instruction.
#pragma once

#include "executor/common/soft.h"
#include "executor/ptx/arithmetic/lanes.h"

#define SIGNED_TYPES (TYPES(PTX_S16) | TYPES(PTX_S32) | TYPES(PTX_S64))
#define INTEGER_TYPES (SIGNED_TYPES | TYPES(PTX_U16) | TYPES(PTX_U32) | TYPES(PTX_U64))
#define BIT_TYPES (TYPES(PTX_B16) | TYPES(PTX_B32) | TYPES(PTX_B64))
#define WORD_TYPES (TYPES(PTX_U32) | TYPES(PTX_S32))
#define LONG_TYPES (WORD_TYPES | TYPES(PTX_U64) | TYPES(PTX_S64))

typedef struct {
  uint64_t mask;
  uint64_t sign; // 0 where the type is unsigned
  unsigned bits;
} IntegerType;

static inline IntegerType sized_integer(unsigned bits, bool is_signed) {
  return (IntegerType){low_bits(bits), is_signed ? low_bits(bits) ^ low_bits(bits) >> 1 : 0, bits};
}

// Of one half, where the type is packed.
static inline IntegerType integer_type(PtxType type) {
  return sized_integer(type == PTX_U16X2 || type == PTX_S16X2 ? 16 : ptx_type_bits(type), ptx_type_is_signed(type));
}

// An unsigned number that is ordered as the values are.
static inline uint64_t integer_rank(IntegerType type, uint64_t bits) { return (bits & type.mask) ^ type.sign; }
static inline uint64_t extend(IntegerType type, uint64_t bits) { return integer_rank(type, bits) - type.sign; }
static inline Int128 integer_of(IntegerType type, uint64_t bits) {
  return (Int128)integer_rank(type, bits) - type.sign;
}

static inline Int128 lowest_integer(IntegerType type) { return -(Int128)type.sign; }
static inline Int128 highest_integer(IntegerType type) { return type.mask - type.sign; }

static inline Int128 saturate_integer(IntegerType type, Int128 value) {
  if (value < lowest_integer(type)) return lowest_integer(type);
  return value > highest_integer(type) ? highest_integer(type) : value;
}

static inline uint64_t multiply_high(IntegerType type, uint64_t a, uint64_t b) {
  return (Uint128)integer_of(type, a) * (Uint128)integer_of(type, b) >> type.bits;
}

// An instruction with one type, fixed modifiers, a destination and some sources. Its details are an IntegerType.
typedef struct {
  PtxTypeSet types;
  unsigned sources;
  Handler *run;
  const char *modifiers[2];
} IntegerForm;

Handler *decode_integer_form(Decoder *);

// A row of an opcode table: name, types, number of sources, handler, then the modifiers or NULL.
#define INTEGER_FORM(name, types, sources, run, ...) \
  {name, decode_integer_form, &(const IntegerForm){types, sources, run, {__VA_ARGS__}}}
