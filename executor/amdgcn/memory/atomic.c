// The operations of atomic instructions. Most are an ALU function, applied to the old value and the stored one.
#include "executor/amdgcn/memory/access.h"

OPERATION(exchange, b)
OPERATION(compare_exchange, a == c ? b : a)
OPERATION(increment, a >= b ? 0 : a + 1)
OPERATION(decrement, a == 0 || a > b ? b : a - 1)

static const struct Atomic {
  const char *name;
  Operation *own;
  const char *integer_opcode, *float_opcode;
} atomics[] = {
    {"add", NULL, "v_add_u32", "v_add_f32"}, {"sub", NULL, "v_sub_u32", NULL},
    {"min", NULL, "v_min_u32", "v_min_f32"}, {"max", NULL, "v_max_u32", "v_max_f32"},
    {"and", NULL, "v_and_b32", NULL},        {"or", NULL, "v_or_b32", NULL},
    {"xor", NULL, "v_xor_b32", NULL},        {"inc", increment, NULL, NULL},
    {"dec", decrement, NULL, NULL},          {"wrxchg", exchange, NULL, NULL},
    {"cmpst", compare_exchange, NULL, NULL},
};

bool gcn_make_atomic(GcnModule *module, Transfer *transfer, const char *operation, ValueType type) {
  const struct Atomic *atomic;
  FIND_NAMED(atomic, atomics, operation);
  if (!atomic || gcn_types[type].bits < 32) return false;
  bool is_float = gcn_types[type].format;
  const char *opcode = is_float ? atomic->float_opcode : atomic->integer_opcode;
  Form form = opcode ? *gcn_find_form(module, opcode) : (Form){.operation = is_float ? NULL : atomic->own};
  form.result = form.sources[0] = form.sources[1] = type;
  transfer->atomic = form;
  transfer->adds = same_text(operation, "add");
  transfer->bytes = gcn_types[type].bits / 8;
  return form.operation;
}
