// Comparisons. Their names are regular, v_cmp_RELATION_TYPE, so their forms are made from the parts.
#include "executor/amdgcn/alu/alu.h"

// A relation is the set of outcomes in which it holds.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8, ORDERED = LESS | EQUAL | GREATER };

static const struct {
  const char *prefix;
  unsigned outcomes;
} relations[] = {
    {"f_", 0},
    {"lt_", LESS},
    {"eq_", EQUAL},
    {"le_", LESS | EQUAL},
    {"gt_", GREATER},
    {"lg_", LESS | GREATER},
    {"ne_", LESS | GREATER},
    {"ge_", GREATER | EQUAL},
    {"o_", ORDERED},
    {"u_", UNORDERED},
    {"nge_", UNORDERED | LESS},
    {"nlg_", UNORDERED | EQUAL},
    {"ngt_", UNORDERED | LESS | EQUAL},
    {"nle_", UNORDERED | GREATER},
    {"neq_", UNORDERED | LESS | GREATER},
    {"nlt_", UNORDERED | GREATER | EQUAL},
    {"t_", ORDERED},
    {"tru_", ORDERED | UNORDERED},
};

OPERATION(compare_integers, (lane->form->parameter & (a < b ? LESS : a > b ? GREATER : EQUAL)) != 0)

static Int128 compare_floats(const Lane *lane) {
  double a = gcn_double(lane, 0), b = gcn_double(lane, 1);
  return (lane->form->parameter & (a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED)) != 0;
}

// The mask's bits stand for a signalling NaN, a quiet one, and then each class from -infinity to +infinity.
static Int128 is_in_class(const Lane *lane) {
  enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO = 6 };
  const SoftFormat *format = gcn_types[lane->form->sources[0]].format;
  uint64_t bits = lane->in[0];
  SoftNumber number = soft_decode(format, bits);
  unsigned rank = number.kind == SOFT_INFINITE ? 3 : soft_is_zero(number) ? 0 : soft_is_subnormal(format, bits) ? 1 : 2;
  unsigned place = number.negative ? NEGATIVE_ZERO - rank : POSITIVE_ZERO + rank;
  if (number.kind == SOFT_NAN) place = bits >> (format->fraction_bits - 1) & 1;
  return lane->in[1] >> place & 1;
}

const Form *gcn_find_compare_form(GcnModule *module, const char *opcode) {
  bool with_constant = skip_prefix(&opcode, "s_cmpk_");
  if (!with_constant && !skip_prefix(&opcode, "s_cmp_") && !skip_prefix(&opcode, "v_cmp_")) return NULL;
  Form form = {.result = BIT, .operation = skip_prefix(&opcode, "class_") ? is_in_class : NULL};
  for (size_t i = 0; i < COUNT_OF(relations) && !form.operation; i++) {
    if (!skip_prefix(&opcode, relations[i].prefix)) continue;
    form.operation = *opcode == 'f' ? compare_floats : compare_integers;
    form.parameter = relations[i].outcomes;
  }
  ValueType type = gcn_type_named(opcode);
  if (!form.operation || !type || (form.operation == is_in_class && !gcn_types[type].format)) return NULL;
  form.sources[0] = type;
  form.sources[1] = form.operation == is_in_class ? U32 : !with_constant ? type : type == I32 ? I16 : U16;
  return arena_copy(&module->arena, &form, sizeof form);
}
