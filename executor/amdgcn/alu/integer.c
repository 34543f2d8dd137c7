// Integer arithmetic, scalar and vector.
#include "executor/amdgcn/alu/alu.h"

static Int128 lesser(Int128 a, Int128 b) { return a < b ? a : b; }
static Int128 greater(Int128 a, Int128 b) { return a > b ? a : b; }
static Int128 distance(Int128 a, Int128 b) { return greater(a - b, b - a); }

OPERATION(move, a)
OPERATION(choose_first, c ? a : b)
OPERATION(choose_second, c ? b : a)
OPERATION(add, a + b + c)
OPERATION(subtract, a - b - c)
OPERATION(multiply_add, (a * b) + c)
OPERATION(multiply_high, (a * b) >> 32)
OPERATION(minimum, lesser(a, b))
OPERATION(maximum, greater(a, b))
OPERATION(minimum3, lesser(lesser(a, b), c))
OPERATION(maximum3, greater(greater(a, b), c))
OPERATION(median, greater(lesser(a, b), lesser(greater(a, b), c)))
OPERATION(magnitude, distance(a, 0))
OPERATION(wrapped_distance, distance(typed_value(I32, a - b), 0))
OPERATION(scale_add, (a << lane->form->parameter) + b)
OPERATION(shift_add, (a << (b & 31)) + c)
OPERATION(short_shift_add, (a << ((b & 7) <= 4 ? b & 7 : 0)) + c) // the hardware takes a longer shift for none
OPERATION(add_shift, (a + b) << (c & 31))
OPERATION(xor_add, (a ^ b) + c)
OPERATION(pack_unsigned, saturated(U16, a) | saturated(U16, b) << 16)
OPERATION(pack_signed, (uint16_t)saturated(I16, a) | (Int128)(uint16_t)saturated(I16, b) << 16)
OPERATION(pack_bytes, saturated(U8, typed_value(I16, a)) | saturated(U8, typed_value(I16, a >> 16)) << 8)

// The parameter is the width of an element, which has the result's signedness.
static Int128 element(const Lane *lane, unsigned source, unsigned shift) {
  return field_value(lane->in[source] >> shift, lane->form->parameter, gcn_types[lane->form->result].is_signed);
}

static Int128 dot_product(const Lane *lane) {
  Int128 sum = lane->in[2];
  for (unsigned shift = 0; shift < 32; shift += lane->form->parameter)
    sum += element(lane, 0, shift) * element(lane, 1, shift);
  return sum;
}

static Int128 sum_of_distances(const Lane *lane) {
  Int128 sum = lane->in[2];
  for (unsigned shift = 0; shift < 32; shift += lane->form->parameter)
    sum += distance(element(lane, 0, shift), element(lane, 1, shift));
  return sum;
}

// Rows for both signednesses, whose names end in _iN and _uN.
#define BINARY(name, function, bits, ...) \
  {FORM(name "_i" #bits, function, I##bits, I##bits, I##bits), __VA_ARGS__}, \
  {FORM(name "_u" #bits, function, U##bits, U##bits, U##bits), __VA_ARGS__}
#define TERNARY(name, function, bits, ...) \
  {FORM(name "_i" #bits, function, I##bits, I##bits, I##bits, I##bits), __VA_ARGS__}, \
  {FORM(name "_u" #bits, function, U##bits, U##bits, U##bits, U##bits), __VA_ARGS__}

static const Form forms[] = {
    {FORM("s_mov_b32", move, U32, U32)},
    {FORM("s_mov_b64", move, U64, U64)},
    {FORM("s_movk_i32", move, I32, I16)},
    {FORM("s_sext_i32_i8", move, I32, I8)},
    {FORM("s_sext_i32_i16", move, I32, I16)},
    {FORM("s_cselect_b32", choose_first, U32, U32, U32, BIT), READS_SCC},
    {FORM("s_cselect_b64", choose_first, U64, U64, U64, BIT), READS_SCC},
    BINARY("s_add", add, 32, SCC_OVERFLOW),
    BINARY("s_sub", subtract, 32, SCC_OVERFLOW),
    {FORM("s_addc_u32", add, U32, U32, U32, BIT), READS_SCC | SCC_OVERFLOW},
    {FORM("s_subb_u32", subtract, U32, U32, U32, BIT), READS_SCC | SCC_OVERFLOW},
    {FORM("s_addk_i32", add, I32, I16, I32), ACCUMULATES | SCC_OVERFLOW},
    {FORM("s_mul_i32", multiply_add, I32, I32, I32)},
    {FORM("s_mulk_i32", multiply_add, I32, I16, I32), ACCUMULATES},
    BINARY("s_mul_hi", multiply_high, 32, 0),
    BINARY("s_min", minimum, 32, SCC_FIRST),
    BINARY("s_max", maximum, 32, SCC_FIRST),
    {FORM("s_abs_i32", magnitude, I32, I32), SCC_NONZERO},
    {FORM("s_absdiff_i32", wrapped_distance, I32, I32, I32), SCC_NONZERO},
    {FORM("s_lshl1_add_u32", scale_add, U32, U32, U32), SCC_OVERFLOW, 1},
    {FORM("s_lshl2_add_u32", scale_add, U32, U32, U32), SCC_OVERFLOW, 2},
    {FORM("s_lshl3_add_u32", scale_add, U32, U32, U32), SCC_OVERFLOW, 3},
    {FORM("s_lshl4_add_u32", scale_add, U32, U32, U32), SCC_OVERFLOW, 4},

    {FORM("v_mov_b32", move, U32, U32), COPIES},
    {FORM("v_mov_b64", move, U64, U64), COPIES},
    {FORM("v_accvgpr_read_b32", move, U32, U32), COPIES},
    {FORM("v_accvgpr_write_b32", move, U32, U32), COPIES},
    {FORM("v_accvgpr_mov_b32", move, U32, U32), COPIES},
    {FORM("v_cndmask_b32", choose_second, U32, U32, U32, BIT)},

    BINARY("v_add", add, 32, 0),
    BINARY("v_sub", subtract, 32, 0),
    {FORM("v_subrev_u32", subtract, U32, U32, U32), REVERSED},
    {FORM("v_add_u16", add, U16, U16, U16)},
    {FORM("v_sub_u16", subtract, U16, U16, U16)},
    {FORM("v_subrev_u16", subtract, U16, U16, U16), REVERSED},
    {FORM("v_add_i16", add, I16, I16, I16), KEEPS_HALF},
    {FORM("v_sub_i16", subtract, I16, I16, I16), KEEPS_HALF},
    {FORM("v_add_co_u32", add, U32, U32, U32), WRITES_MASK},
    {FORM("v_sub_co_u32", subtract, U32, U32, U32), WRITES_MASK},
    {FORM("v_subrev_co_u32", subtract, U32, U32, U32), WRITES_MASK | REVERSED},
    {FORM("v_addc_co_u32", add, U32, U32, U32, BIT), WRITES_MASK},
    {FORM("v_subb_co_u32", subtract, U32, U32, U32, BIT), WRITES_MASK},
    {FORM("v_subbrev_co_u32", subtract, U32, U32, U32, BIT), WRITES_MASK | REVERSED},
    {FORM("v_add3_u32", add, U32, U32, U32, U32)},
    {FORM("v_xad_u32", xor_add, U32, U32, U32, U32)},
    {FORM("v_add_lshl_u32", add_shift, U32, U32, U32, U32)},
    {FORM("v_lshl_add_u32", shift_add, U32, U32, U32, U32)},
    {FORM("v_lshl_add_u64", short_shift_add, U64, U64, U32, U64)},

    {FORM("v_mul_lo_u16", multiply_add, U16, U16, U16)},
    {FORM("v_mul_lo_u32", multiply_add, U32, U32, U32)},
    BINARY("v_mul_hi", multiply_high, 32, 0),
    {FORM("v_mul_i32_i24", multiply_add, I32, I24, I24)},
    {FORM("v_mul_u32_u24", multiply_add, U32, U24, U24)},
    {FORM("v_mul_hi_i32_i24", multiply_high, I32, I24, I24)},
    {FORM("v_mul_hi_u32_u24", multiply_high, U32, U24, U24)},
    TERNARY("v_mad", multiply_add, 16, KEEPS_HALF),
    TERNARY("v_mad_legacy", multiply_add, 16, 0),
    {FORM("v_mad_i32_i16", multiply_add, I32, I16, I16, I32)},
    {FORM("v_mad_u32_u16", multiply_add, U32, U16, U16, U32)},
    {FORM("v_mad_i32_i24", multiply_add, I32, I24, I24, I32)},
    {FORM("v_mad_u32_u24", multiply_add, U32, U24, U24, U32)},
    {FORM("v_mad_i64_i32", multiply_add, I64, I32, I32, I64), WRITES_MASK},
    {FORM("v_mad_u64_u32", multiply_add, U64, U32, U32, U64), WRITES_MASK},

    BINARY("v_min", minimum, 16, 0),
    BINARY("v_min", minimum, 32, 0),
    BINARY("v_max", maximum, 16, 0),
    BINARY("v_max", maximum, 32, 0),
    TERNARY("v_min3", minimum3, 16, KEEPS_HALF),
    TERNARY("v_min3", minimum3, 32, 0),
    TERNARY("v_max3", maximum3, 16, KEEPS_HALF),
    TERNARY("v_max3", maximum3, 32, 0),
    TERNARY("v_med3", median, 16, KEEPS_HALF),
    TERNARY("v_med3", median, 32, 0),

    BINARY("v_pk_add", add, 16, PACKED),
    BINARY("v_pk_sub", subtract, 16, PACKED),
    BINARY("v_pk_min", minimum, 16, PACKED),
    BINARY("v_pk_max", maximum, 16, PACKED),
    TERNARY("v_pk_mad", multiply_add, 16, PACKED),
    {FORM("v_pk_mul_lo_u16", multiply_add, U16, U16, U16), PACKED},
    {FORM("v_cvt_pk_u16_u32", pack_unsigned, U32, U32, U32)},
    {FORM("v_cvt_pk_i16_i32", pack_signed, U32, I32, I32)},
    {FORM("v_sat_pk_u8_i16", pack_bytes, U16, U32)},

    {FORM("v_sad_u8", sum_of_distances, U32, U32, U32, U32), 0, 8},
    {FORM("v_sad_u16", sum_of_distances, U32, U32, U32, U32), 0, 16},
    {FORM("v_sad_u32", sum_of_distances, U32, U32, U32, U32), 0, 32},
    {FORM("v_dot2_i32_i16", dot_product, I32, U32, U32, I32), 0, 16},
    {FORM("v_dot2_u32_u16", dot_product, U32, U32, U32, U32), 0, 16},
    {FORM("v_dot4_i32_i8", dot_product, I32, U32, U32, I32), 0, 8},
    {FORM("v_dot4_u32_u8", dot_product, U32, U32, U32, U32), 0, 8},
    {FORM("v_dot8_i32_i4", dot_product, I32, U32, U32, I32), 0, 4},
    {FORM("v_dot8_u32_u4", dot_product, U32, U32, U32, U32), 0, 4},
    {FORM("v_dot2c_i32_i16", dot_product, I32, U32, U32, I32), ACCUMULATES, 16},
    {FORM("v_dot4c_i32_i8", dot_product, I32, U32, U32, I32), ACCUMULATES, 8},
    {FORM("v_dot8c_i32_i4", dot_product, I32, U32, U32, I32), ACCUMULATES, 4},
};

DEFINE_FORM_TABLE(gcn_find_integer_form, forms)
