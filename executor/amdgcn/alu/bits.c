// Logic, shifts and bit fields, scalar and vector. A count uses only as many bits as its value's width needs.
#include "executor/amdgcn/alu/alu.h"

static unsigned value_bits(const Lane *lane) { return gcn_types[lane->form->sources[0]].bits; }
static unsigned count_in(const Lane *lane, Int128 count) { return count & (value_bits(lane) - 1); }
static unsigned result_count(const Lane *lane, Int128 count) {
  return count & (gcn_types[lane->form->result].bits - 1);
}
static int leading_zeros(const Lane *lane, uint64_t bits) {
  return bits ? __builtin_clzll(bits) + (int)value_bits(lane) - 64 : -1;
}

static Int128 extract(const Lane *lane, unsigned offset, unsigned width) {
  return field_value(lane->in[0] >> offset, width < 64 ? width : 64, gcn_types[lane->form->result].is_signed);
}

OPERATION(bit_not, ~a)
OPERATION(bit_and, (a & b))
OPERATION(bit_or, a | b | c)
OPERATION(bit_xor, a ^ b)
OPERATION(and_not, (a & ~b))
OPERATION(or_not, a | ~b)
OPERATION(not_and, ~(a &b))
OPERATION(not_or, ~(a | b))
OPERATION(not_xor, ~(a ^ b))
OPERATION(and_or, (a & b) | c)
OPERATION(blend, (a & b) | (~a & c))
OPERATION(shift_left_or, (a << count_in(lane, b)) | c)
OPERATION(shift_right, a >> count_in(lane, b))
OPERATION(align_bits, (a << 32 | b) >> (c & 31))
OPERATION(align_bytes, (a << 32 | b) >> 8 * (c & 3))
OPERATION(extract_vector, extract(lane, b & 31, c & 31))
OPERATION(extract_scalar, extract(lane, count_in(lane, b), b >> 16 & 127))
OPERATION(field_mask, (Int128)ones(result_count(lane, a)) << result_count(lane, b))
OPERATION(set_bit, b | (Int128)1 << result_count(lane, a))
OPERATION(clear_bit, (b & ~((Int128)1 << result_count(lane, a))))
OPERATION(bit_is, (a >> count_in(lane, b) & 1) == lane->form->parameter)
OPERATION(count_ones, __builtin_popcountll(a) + b)
OPERATION(count_zeros, value_bits(lane) - __builtin_popcountll(a))
OPERATION(count_lower_lanes, __builtin_popcountll(a &ones(lane->index) >> lane->form->parameter) + b)
OPERATION(lowest_one, a ? __builtin_ctzll(a) : -1)
OPERATION(highest_one, leading_zeros(lane, a))
OPERATION(highest_unlike_sign, leading_zeros(lane, a < 0 ? ~a : a))
OPERATION(join_words, a | b << 32)

// The parameter has a bit for each source whose upper half is meant.
OPERATION(join_halves, (uint16_t)(a >> 16 * (lane->form->parameter & 1)) | b >> 16 * (lane->form->parameter >> 1) << 16)

static Int128 reverse(const Lane *lane) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < value_bits(lane); bit++) reversed = reversed << 1 | (uint64_t)(lane->in[0] >> bit & 1);
  return reversed;
}

// Selectors 0 to 7 pick a byte, 8 to 11 the sign of a half, 12 zeros, and the rest ones.
static uint8_t selected_byte(uint64_t bytes, unsigned selector) {
  if (selector < 8) return bytes >> 8 * selector;
  if (selector < 12) return -(bytes >> (16 * (selector - 8) + 15) & 1);
  return selector == 12 ? 0 : 0xff;
}

static Int128 permute_bytes(const Lane *lane) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    result |= (uint32_t)selected_byte(lane->in[0] << 32 | lane->in[1], lane->in[2] >> shift & 0xff) << shift;
  return result;
}

#define SCALAR_LOGIC(name, function) \
  {FORM("s_" name "_b32", function, U32, U32, U32), SCC_NONZERO}, \
  {FORM("s_" name "_b64", function, U64, U64, U64), SCC_NONZERO}, \
  {FORM("s_" name "_saveexec_b64", function, U64, U64, U64), SCC_NONZERO | SAVES_EXEC}

#define SCALAR_BITS(bits) \
  {FORM("s_not_b" #bits, bit_not, U##bits, U##bits), SCC_NONZERO}, \
  {FORM("s_lshl_b" #bits, shift_left_or, U##bits, U##bits, U32), SCC_NONZERO}, \
  {FORM("s_lshr_b" #bits, shift_right, U##bits, U##bits, U32), SCC_NONZERO}, \
  {FORM("s_ashr_i" #bits, shift_right, I##bits, I##bits, U32), SCC_NONZERO}, \
  {FORM("s_bfe_u" #bits, extract_scalar, U##bits, U##bits, U32), SCC_NONZERO}, \
  {FORM("s_bfe_i" #bits, extract_scalar, I##bits, I##bits, U32), SCC_NONZERO}, \
  {FORM("s_bfm_b" #bits, field_mask, U##bits, U32, U32)}, \
  {FORM("s_brev_b" #bits, reverse, U##bits, U##bits)}, \
  {FORM("s_bcnt0_i32_b" #bits, count_zeros, I32, U##bits), SCC_NONZERO}, \
  {FORM("s_bcnt1_i32_b" #bits, count_ones, I32, U##bits), SCC_NONZERO}, \
  {FORM("s_ff1_i32_b" #bits, lowest_one, I32, U##bits)}, \
  {FORM("s_flbit_i32_b" #bits, highest_one, I32, U##bits)}, \
  {FORM("s_bitset0_b" #bits, clear_bit, U##bits, U32, U##bits), ACCUMULATES}, \
  {FORM("s_bitset1_b" #bits, set_bit, U##bits, U32, U##bits), ACCUMULATES}, \
  {FORM("s_bitcmp0_b" #bits, bit_is, BIT, U##bits, U32), 0, 0}, \
  {FORM("s_bitcmp1_b" #bits, bit_is, BIT, U##bits, U32), 0, 1}

#define VECTOR_SHIFTS(prefix, bits, Count, traits) \
  {FORM(prefix "lshlrev_b" #bits, shift_left_or, U##bits, U##bits, Count), REVERSED | (traits)}, \
  {FORM(prefix "lshrrev_b" #bits, shift_right, U##bits, U##bits, Count), REVERSED | (traits)}, \
  {FORM(prefix "ashrrev_i" #bits, shift_right, I##bits, I##bits, Count), REVERSED | (traits)}

static const Form forms[] = {
    SCALAR_LOGIC("and", bit_and),
    SCALAR_LOGIC("or", bit_or),
    SCALAR_LOGIC("xor", bit_xor),
    SCALAR_LOGIC("andn2", and_not),
    SCALAR_LOGIC("orn2", or_not),
    SCALAR_LOGIC("nand", not_and),
    SCALAR_LOGIC("nor", not_or),
    SCALAR_LOGIC("xnor", not_xor),
    SCALAR_BITS(32),
    SCALAR_BITS(64),
    {FORM("s_flbit_i32", highest_unlike_sign, I32, I32)},
    {FORM("s_flbit_i32_i64", highest_unlike_sign, I32, I64)},
    {FORM("s_pack_ll_b32_b16", join_halves, U32, U32, U32), 0, 0},
    {FORM("s_pack_lh_b32_b16", join_halves, U32, U32, U32), 0, 2},
    {FORM("s_pack_hh_b32_b16", join_halves, U32, U32, U32), 0, 3},

    {FORM("v_not_b32", bit_not, U32, U32)},
    {FORM("v_and_b32", bit_and, U32, U32, U32)},
    {FORM("v_or_b32", bit_or, U32, U32, U32)},
    {FORM("v_xor_b32", bit_xor, U32, U32, U32)},
    {FORM("v_xnor_b32", not_xor, U32, U32, U32)},
    {FORM("v_or3_b32", bit_or, U32, U32, U32, U32)},
    {FORM("v_and_or_b32", and_or, U32, U32, U32, U32)},
    {FORM("v_lshl_or_b32", shift_left_or, U32, U32, U32, U32)},
    VECTOR_SHIFTS("v_", 16, U16, 0),
    VECTOR_SHIFTS("v_", 32, U32, 0),
    VECTOR_SHIFTS("v_", 64, U32, 0),
    VECTOR_SHIFTS("v_pk_", 16, U16, PACKED),
    {FORM("v_alignbit_b32", align_bits, U32, U32, U32, U32)},
    {FORM("v_alignbyte_b32", align_bytes, U32, U32, U32, U32)},
    {FORM("v_bfe_u32", extract_vector, U32, U32, U32, U32)},
    {FORM("v_bfe_i32", extract_vector, I32, I32, U32, U32)},
    {FORM("v_bfi_b32", blend, U32, U32, U32, U32)},
    {FORM("v_bfm_b32", field_mask, U32, U32, U32)},
    {FORM("v_bfrev_b32", reverse, U32, U32)},
    {FORM("v_perm_b32", permute_bytes, U32, U32, U32, U32)},
    {FORM("v_bcnt_u32_b32", count_ones, U32, U32, U32)},
    {FORM("v_mbcnt_lo_u32_b32", count_lower_lanes, U32, U32, U32), 0, 0},
    {FORM("v_mbcnt_hi_u32_b32", count_lower_lanes, U32, U32, U32), 0, 32},
    {FORM("v_ffbl_b32", lowest_one, I32, U32)},
    {FORM("v_ffbh_u32", highest_one, I32, U32)},
    {FORM("v_ffbh_i32", highest_unlike_sign, I32, I32)},
    {FORM("v_pack_b32_f16", join_halves, U32, F16, F16), 0, 0},
    {FORM("v_pk_mov_b32", join_words, U64, U32, U32), PICKS_WORDS},
};

DEFINE_FORM_TABLE(gcn_find_bit_form, forms)
