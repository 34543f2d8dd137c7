// Every table of opcodes. Where several entries share an opcode, they are tried in this order.
#include "executor/ptx/opcodes.h"

// Each table, and whether it is lanewise.
#define OPCODE_TABLES(X) \
  X(load_store_opcodes, true) \
  X(move_opcodes, true) \
  X(control_opcodes, false) \
  X(call_opcodes, false) \
  X(address_opcodes, true) \
  X(barrier_opcodes, false) \
  X(collective_opcodes, false) \
  X(atomic_opcodes, false) \
  X(ordering_opcodes, false) \
  X(cache_opcodes, false) \
  X(integer_opcodes, true) \
  X(carry_opcodes, true) \
  X(logic_opcodes, true) \
  X(bit_field_opcodes, true) \
  X(video_opcodes, true) \
  X(compare_opcodes, true) \
  X(float_opcodes, true) \
  X(float_sign_opcodes, true) \
  X(approximate_opcodes, true) \
  X(convert_opcodes, true) \
  X(tensor_opcodes, false) \
  X(async_opcodes, false)

#define DECLARE_TABLE(table, is_lanewise) extern const Opcode table[];
OPCODE_TABLES(DECLARE_TABLE)

#define LIST_TABLE(table, is_lanewise) {table, is_lanewise},
const OpcodeTable opcode_tables[] = {OPCODE_TABLES(LIST_TABLE){0}};
