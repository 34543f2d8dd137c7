// Every table of opcodes. Where several entries share an opcode, they are tried in this order.
#include "executor/ptx/opcodes.h"

#define OPCODE_TABLES(X) \
  X(load_store_opcodes) \
  X(move_opcodes) \
  X(control_opcodes) \
  X(call_opcodes) \
  X(address_opcodes) \
  X(barrier_opcodes) \
  X(collective_opcodes) \
  X(atomic_opcodes) \
  X(ordering_opcodes) \
  X(cache_opcodes) \
  X(integer_opcodes) \
  X(carry_opcodes) \
  X(logic_opcodes) \
  X(bit_field_opcodes) \
  X(video_opcodes) \
  X(compare_opcodes) \
  X(float_opcodes) \
  X(float_sign_opcodes) \
  X(approximate_opcodes) \
  X(convert_opcodes) \
  X(tensor_opcodes) \
  X(async_opcodes)

#define DECLARE_TABLE(table) extern const Opcode table[];
OPCODE_TABLES(DECLARE_TABLE)

#define LIST_TABLE(table) table,
const Opcode *const opcode_tables[] = {OPCODE_TABLES(LIST_TABLE) NULL};
