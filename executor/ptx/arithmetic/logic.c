// Logic on words and on predicates, and shifts.
#include "executor/ptx/arithmetic/logic.h"

#include "executor/ptx/arithmetic/integer.h"

VECTOR_HANDLER(run_and, IntegerType, (a & b))
VECTOR_HANDLER(run_or, IntegerType, a | b)
VECTOR_HANDLER(run_xor, IntegerType, a ^ b)
VECTOR_HANDLER(run_not, IntegerType, ~a)
SCALAR_HANDLER(run_cnot, IntegerType, !(a & how->mask))

static void run_predicate_logic(Warp *warp, const Instruction *instruction) {
  const PtxOperand *operands = instruction->operands;
  LaneMask a = read_predicate(warp, &operands[1]), b = read_predicate(warp, &operands[2]);
  write_predicate(warp, &operands[0], combine_masks(*(const BooleanOperator *)instruction->details, a, b));
}

static Handler *decode_predicate_logic(Decoder *decoder) {
  decoder->instruction->details = decoder->data;
  take_operands(decoder, take_type(decoder, TYPES(PTX_PRED)), 2);
  return run_predicate_logic;
}

static void run_predicate_not(Warp *warp, const Instruction *instruction) {
  write_predicate(warp, &instruction->operands[0], ~read_predicate(warp, &instruction->operands[1]));
}

static Handler *decode_predicate_not(Decoder *decoder) {
  take_operands(decoder, take_type(decoder, TYPES(PTX_PRED)), 1);
  return run_predicate_not;
}

typedef struct {
  unsigned table;
  BooleanOperator combine;
} Lookup;

static uint32_t look_up(unsigned table, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (unsigned entry = 0; entry < 8; entry++)
    if (table >> entry & 1) result |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
  return result;
}

// The operands are d, p, a, b, c and, where there is a Boolean operator, q.
static void run_lop3(Warp *warp, const Instruction *instruction) {
  const Lookup *how = instruction->details;
  const PtxOperand *operands = instruction->operands;
  const uint64_t *a = read_row(warp, &operands[2]), *b = read_row(warp, &operands[3]),
                 *c = read_row(warp, &operands[4]);
  Row results;
  LaneMask nonzero = 0;
  FOR_ALL_LANES(lane) {
    results[lane] = look_up(how->table, a[lane], b[lane], c[lane]);
    if (results[lane]) nonzero |= lane_bit[lane];
  }
  write_row(warp, &operands[0], results);
  if (how->combine != BOOLEAN_NONE)
    write_predicate(warp, &operands[1], combine_masks(how->combine, nonzero, read_predicate(warp, &operands[5])));
}

static Handler *decode_lop3(Decoder *decoder) {
  Lookup *how = new_details(decoder, sizeof *how);
  how->combine = take_choice(decoder, "and|or", BOOLEAN_NONE);
  take_destination(decoder, take_type(decoder, TYPES(PTX_B32)));
  if (take_second_destination(decoder, PTX_PRED) != (how->combine != BOOLEAN_NONE)) return reject(decoder);
  for (int i = 0; i < 3; i++) take_source(decoder, PTX_B32);
  how->table = take_integer(decoder);
  if (how->combine != BOOLEAN_NONE) take_source(decoder, PTX_PRED);
  return run_lop3;
}

static uint64_t at_most(uint64_t count, uint64_t limit) {
  count &= UINT32_MAX;
  return count < limit ? count : limit;
}

// All ones where the count is within 64 bits. A mask vectorises where a conditional shift would not.
static uint64_t in_range(uint64_t count) { return -(uint64_t)((count & UINT32_MAX) < 64); }

static uint64_t shift_right(IntegerType type, uint64_t a, uint64_t count) {
  uint64_t fill = -(uint64_t)((a & type.sign) != 0);
  return (((a ^ fill) & type.mask) >> (count & 63) & in_range(count)) ^ fill;
}

static uint64_t funnel(uint64_t low, uint64_t high) { return high << 32 | (low & UINT32_MAX); }

VECTOR_HANDLER(run_shl, IntegerType, a << (b & 63) & in_range(b))
VECTOR_HANDLER(run_shr, IntegerType, shift_right(*how, a, b))
VECTOR_HANDLER(run_shf_left_wrap, IntegerType, funnel(a, b) << (c & 31) >> 32)
VECTOR_HANDLER(run_shf_right_wrap, IntegerType, funnel(a, b) >> (c & 31))
SCALAR_HANDLER(run_shf_left_clamp, IntegerType, funnel(a, b) << at_most(c, 32) >> 32)
SCALAR_HANDLER(run_shf_right_clamp, IntegerType, funnel(a, b) >> at_most(c, 32))

// Nearly all shifts are by a small literal, and then need none of the care above.
typedef struct {
  uint64_t mask;
  unsigned count, unused_bits;
} FixedShift;

VECTOR_HANDLER(run_fixed_shl, FixedShift, a << how->count)
VECTOR_HANDLER(run_fixed_shr, FixedShift, (a & how->mask) >> how->count)
VECTOR_HANDLER(run_fixed_shr_signed, FixedShift, (int64_t)(a << how->unused_bits) >> (how->unused_bits + how->count))

// Returns whether the type is signed.
static bool take_fixed_shift(Decoder *decoder, PtxTypeSet types) {
  PtxType name = take_type(decoder, types);
  IntegerType type = integer_type(name);
  take_operands(decoder, name, 1);
  uint64_t count = take_integer(decoder);
  if (count >= type.bits) reject(decoder);
  *(FixedShift *)new_details(decoder, sizeof(FixedShift)) = (FixedShift){type.mask, count, 64 - type.bits};
  return type.sign;
}

static Handler *decode_fixed_shl(Decoder *decoder) {
  take_fixed_shift(decoder, BIT_TYPES);
  return run_fixed_shl;
}

static Handler *decode_fixed_shr(Decoder *decoder) {
  return take_fixed_shift(decoder, BIT_TYPES | INTEGER_TYPES) ? run_fixed_shr_signed : run_fixed_shr;
}

const Opcode logic_opcodes[] = {
    INTEGER_FORM("and", BIT_TYPES, 2, run_and, NULL),
    INTEGER_FORM("or", BIT_TYPES, 2, run_or, NULL),
    INTEGER_FORM("xor", BIT_TYPES, 2, run_xor, NULL),
    INTEGER_FORM("not", BIT_TYPES, 1, run_not, NULL),
    INTEGER_FORM("cnot", BIT_TYPES, 1, run_cnot, NULL),
    {"and", decode_predicate_logic, &(const BooleanOperator){BOOLEAN_AND}},
    {"or", decode_predicate_logic, &(const BooleanOperator){BOOLEAN_OR}},
    {"xor", decode_predicate_logic, &(const BooleanOperator){BOOLEAN_XOR}},
    {"not", decode_predicate_not, NULL},
    {"lop3", decode_lop3, NULL},
    {"shl", decode_fixed_shl, NULL},
    {"shr", decode_fixed_shr, NULL},
    INTEGER_FORM("shl", BIT_TYPES, 2, run_shl, NULL),
    INTEGER_FORM("shr", BIT_TYPES | INTEGER_TYPES, 2, run_shr, NULL),
    INTEGER_FORM("shf", TYPES(PTX_B32), 3, run_shf_left_wrap, "l", "wrap"),
    INTEGER_FORM("shf", TYPES(PTX_B32), 3, run_shf_right_wrap, "r", "wrap"),
    INTEGER_FORM("shf", TYPES(PTX_B32), 3, run_shf_left_clamp, "l", "clamp"),
    INTEGER_FORM("shf", TYPES(PTX_B32), 3, run_shf_right_clamp, "r", "clamp"),
    {0},
};
