// Counting, finding and moving bits, bit fields, and byte permutes.
#include "executor/ptx/arithmetic/integer.h"

#define LONG_BIT_TYPES (TYPES(PTX_B32) | TYPES(PTX_B64))
#define NOT_FOUND UINT32_MAX

static unsigned significant_bits(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

static uint64_t find_top_bit(IntegerType type, uint64_t a, bool as_shift_amount) {
  unsigned length = significant_bits((a & type.sign ? ~a : a) & type.mask);
  if (length == 0) return NOT_FOUND;
  return as_shift_amount ? type.bits - length : length - 1;
}

static uint64_t find_nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : NOT_FOUND;
  int step = offset > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += step) {
    if (mask >> position & 1) offset -= step;
    if (offset == 0) return position;
  }
  return NOT_FOUND;
}

static uint64_t reverse_bits(IntegerType type, uint64_t a) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < type.bits; i++) reversed = reversed << 1 | (a >> i & 1);
  return reversed;
}

static uint64_t extend_field(IntegerType type, uint64_t field, unsigned length) {
  return extend(sized_integer(length < type.bits ? length : type.bits, type.sign), field);
}

static uint64_t extract_field(IntegerType type, uint64_t a, uint8_t position, uint8_t length) {
  return extend_field(type, integer_of(type, a) >> (position < 64 ? position : 64), length);
}

static uint64_t field_mask(uint32_t position, uint32_t length) {
  return position < 64 ? low_bits(length) << position : 0;
}

static uint64_t insert_field(uint64_t field, uint64_t into, uint8_t position, uint8_t length) {
  uint64_t mask = field_mask(position, length);
  return (into & ~mask) | (field << (position & 63) & mask);
}

SCALAR_HANDLER(run_popc, IntegerType, __builtin_popcountll(a & how->mask))
SCALAR_HANDLER(run_clz, IntegerType, how->bits - significant_bits(a & how->mask))
SCALAR_HANDLER(run_bfind, IntegerType, find_top_bit(*how, a, false))
SCALAR_HANDLER(run_bfind_shiftamt, IntegerType, find_top_bit(*how, a, true))
SCALAR_HANDLER(run_fns, IntegerType, find_nth_set_bit(a, b, c))
SCALAR_HANDLER(run_brev, IntegerType, reverse_bits(*how, a))
SCALAR_HANDLER(run_bfe, IntegerType, extract_field(*how, a, b, c))
SCALAR_HANDLER(run_bfi, IntegerType, insert_field(a, b, c, d))
SCALAR_HANDLER(run_szext_clamp, IntegerType, extend_field(*how, a, b))
SCALAR_HANDLER(run_szext_wrap, IntegerType, extend_field(*how, a, b & 31))
SCALAR_HANDLER(run_bmsk_clamp, IntegerType, field_mask(a, b))
SCALAR_HANDLER(run_bmsk_wrap, IntegerType, field_mask(a & 31, b & 31))

static uint64_t permute_bytes(uint32_t a, uint32_t b, uint64_t selectors) {
  uint64_t bytes = (uint64_t)b << 32 | a, result = 0;
  for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
    uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? 0xff * (byte >> 7) : byte) << 8 * i;
  }
  return result;
}

// For each of prmt's modes, the selectors that the two low bits of c stand for.
#define PERMUTE_MODES "f4e|b4e|rc8|ecl|ecr|rc16"
static const uint16_t mode_selectors[][4] = {
    {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123}, {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333}, {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
};

SCALAR_HANDLER(run_prmt, uint16_t, permute_bytes(a, b, how ? how[c & 3] : c))

static Handler *decode_prmt(Decoder *decoder) {
  int mode = take_choice(decoder, PERMUTE_MODES, -1);
  decoder->instruction->details = mode < 0 ? NULL : mode_selectors[mode];
  take_operands(decoder, take_type(decoder, TYPES(PTX_B32)), 3);
  return run_prmt;
}

const Opcode bit_field_opcodes[] = {
    INTEGER_FORM("popc", LONG_BIT_TYPES, 1, run_popc, NULL),
    INTEGER_FORM("clz", LONG_BIT_TYPES, 1, run_clz, NULL),
    INTEGER_FORM("bfind", LONG_TYPES, 1, run_bfind, NULL),
    INTEGER_FORM("bfind", LONG_TYPES, 1, run_bfind_shiftamt, "shiftamt"),
    INTEGER_FORM("fns", TYPES(PTX_B32), 3, run_fns, NULL),
    INTEGER_FORM("brev", LONG_BIT_TYPES, 1, run_brev, NULL),
    INTEGER_FORM("bfe", LONG_TYPES, 3, run_bfe, NULL),
    INTEGER_FORM("bfi", LONG_BIT_TYPES, 4, run_bfi, NULL),
    INTEGER_FORM("szext", WORD_TYPES, 2, run_szext_clamp, "clamp"),
    INTEGER_FORM("szext", WORD_TYPES, 2, run_szext_wrap, "wrap"),
    INTEGER_FORM("bmsk", TYPES(PTX_B32), 2, run_bmsk_clamp, "clamp"),
    INTEGER_FORM("bmsk", TYPES(PTX_B32), 2, run_bmsk_wrap, "wrap"),
    {"prmt", decode_prmt, NULL},
    {0},
};
