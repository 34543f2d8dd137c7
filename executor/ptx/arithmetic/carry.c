// Extended-precision arithmetic. Each instruction is one addition, which may read and write the carry flag. As in
// the hardware, a subtraction adds the complement, so the flag that it leaves is set when there was no borrow.
#include "executor/ptx/arithmetic/integer.h"

typedef enum { CARRY_ADD, CARRY_SUBTRACT, CARRY_MULTIPLY } CarryKind;

typedef struct {
  CarryKind kind;
  bool reads_carry, writes_carry, high;
  IntegerType type;
} Carry;

static Uint128 sum_with_carry(const Carry *how, uint64_t a, uint64_t b, uint64_t c, bool flag) {
  if (how->kind == CARRY_MULTIPLY) {
    a = how->high ? multiply_high(how->type, a, b) : a * b;
    b = c;
  }
  if (how->kind == CARRY_SUBTRACT) b = ~b;
  bool carry_in = how->reads_carry ? flag : how->kind == CARRY_SUBTRACT;
  return (Uint128)(a & how->type.mask) + (b & how->type.mask) + carry_in;
}

static void run_carry(Warp *warp, const Instruction *instruction) {
  const Carry *how = instruction->details;
  const uint64_t *a = source_row(warp, instruction, 1), *b = source_row(warp, instruction, 2);
  const uint64_t *c = source_row(warp, instruction, 3);
  Row results;
  LaneMask carries = 0;
  FOR_ALL_LANES(lane) {
    Uint128 sum = sum_with_carry(how, a[lane], b[lane], c[lane], warp->carry & lane_bit[lane]);
    results[lane] = sum;
    if (sum > how->type.mask) carries |= lane_bit[lane];
  }
  write_row(warp, &instruction->operands[0], results);
  if (how->writes_carry) warp->carry = (warp->carry & ~warp->active) | (carries & warp->active);
}

static Handler *decode_carry(Decoder *decoder) {
  Carry *how = new_details(decoder, sizeof *how);
  *how = *(const Carry *)decoder->data;
  how->writes_carry = take_modifier(decoder, "cc");
  if (!how->reads_carry && !how->writes_carry) return reject(decoder);
  if (how->kind == CARRY_MULTIPLY) how->high = require_choice(decoder, "lo|hi");
  PtxType type = take_type(decoder, LONG_TYPES);
  how->type = integer_type(type);
  take_operands(decoder, type, how->kind == CARRY_MULTIPLY ? 3 : 2);
  return run_carry;
}

const Opcode carry_opcodes[] = {
    {"add", decode_carry, &(const Carry){.kind = CARRY_ADD}},
    {"sub", decode_carry, &(const Carry){.kind = CARRY_SUBTRACT}},
    {"mad", decode_carry, &(const Carry){.kind = CARRY_MULTIPLY}},
    {"addc", decode_carry, &(const Carry){.kind = CARRY_ADD, .reads_carry = true}},
    {"subc", decode_carry, &(const Carry){.kind = CARRY_SUBTRACT, .reads_carry = true}},
    {"madc", decode_carry, &(const Carry){.kind = CARRY_MULTIPLY, .reads_carry = true}},
    {0},
};
