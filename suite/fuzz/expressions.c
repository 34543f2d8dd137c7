// Draws expressions. Constants and inputs come from the suite's own generators, which aim at boundaries and at the
// neighbours of earlier constants.
#include "suite/fuzz/generator.h"

#include "suite/cases/elementwise_inputs.h"

static uint64_t draw_part(Generator *generator, OperandKind kind, bool is_short) {
  Draw draw = {.random = &generator->random, .kind = kind, .result = generator->types[0], .is_short = is_short};
  for (unsigned i = 0; i < 2; i++) draw.related[i] = generator->constants[kind.type][i];
  uint64_t bits = (uint64_t)draw_operand(&draw) & type_mask(kind.type);
  // Languages leave signalling NaNs unspecified.
  return is_float(kind.type) && isnan(number_value(kind.type, bits)) ? number_bits(kind.type, NAN) : bits;
}

static uint64_t draw_bits(Generator *generator, OperandKind kind, bool is_short) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < kind.elements; i++) bits |= draw_part(generator, kind, is_short) << i * kind.bits;
  return bits;
}

Node *constant_node(Program *program, Type type, uint64_t bits) {
  Node *node = new_node(program, FORM_constant, type, 0);
  node->bits = bits & type_mask(type);
  return node;
}

Node *operation_node(Program *program, const Operation *operation) {
  Node *node = new_node(program, FORM_operation, operation->result, 0);
  node->operation = operation;
  return node;
}

Node *variable_node(Program *program, unsigned slot) {
  return new_node(program, FORM_variable, program->variable_types[slot], slot);
}

Node *lanes_node(Generator *generator) {
  Program *program = generator->program;
  if (generator->scope.lanes >= 0) return variable_node(program, generator->scope.lanes);
  return constant_node(program, TYPE_u64, whole_wave(program->target));
}

static Node *draw_constant(Generator *generator, Type type, OperandKind kind) {
  u128 *latest = generator->constants[kind.type];
  uint64_t bits = draw_bits(generator, kind, chance(generator, 15));
  if (kind.elements == 1 && chance(generator, 35))
    bits = chance(generator, 25) ? latest[0] : operand_edge(kind, random_bits(&generator->random));
  latest[1] = latest[0];
  latest[0] = fitted(kind, bits);
  return constant_node(generator->program, type, bits);
}

Node *draw_input(Generator *generator, Type type, OperandKind kind) {
  Node *node = new_node(generator->program, FORM_input, type, 0);
  bool is_short = chance(generator, 15), is_narrow = !is_float(kind.type) && chance(generator, 15);
  uint64_t lowest = draw_bits(generator, kind, chance(generator, 75)), span = 2 + below(generator, 2);
  for (unsigned thread = 0; thread < THREADS; thread++) {
    uint64_t bits = is_narrow ? lowest + below(generator, span) : draw_bits(generator, kind, is_short);
    node->values.of[thread] = bits & type_mask(type);
  }
  return node;
}

// Variables of the right type are likelier.
static Node *draw_variable(Generator *generator, Type type) {
  uint32_t unread = generator->unread & generator->scope.readable;
  uint32_t choices = unread && chance(generator, 60) ? unread : generator->scope.readable;
  unsigned slot = 0;
  for (unsigned attempt = 0; attempt < 3; attempt++) {
    slot = nth_one(choices, 0, 1 + (s32)below(generator, count_ones(choices)));
    if (generator->program->variable_types[slot] == type) break;
  }
  generator->unread &= ~(1U << slot);
  return variable_node(generator->program, slot);
}

static Node *draw_parameter(Generator *generator, Type type) {
  return new_node(generator->program, FORM_parameter, is_float(type) ? TYPE_s16 : type, below(generator, PARAMETERS));
}

static Node *draw_leaf(Generator *generator, Type type, OperandKind kind, bool may_be_constant) {
  unsigned percent = kind.style == STYLE_COUNT ? 70 : generator->constant_percent;
  if (may_be_constant && chance(generator, percent)) return draw_constant(generator, type, kind);
  if (has_form(generator, FORM_parameter) && chance(generator, 35)) return draw_parameter(generator, type);
  if (generator->scope.readable && chance(generator, 65)) return draw_variable(generator, type);
  if (chance(generator, 5)) return new_node(generator->program, FORM_thread, TYPE_u32, 0);
  return draw_input(generator, type, kind);
}

Node *draw_uniform(Generator *generator, Type type) {
  if (chance(generator, 25)) return draw_constant(generator, type, plain_kind(type));
  if (chance(generator, 75)) return draw_parameter(generator, type);
  return new_node(generator->program, FORM_thread, TYPE_u32, highest_one(generator->program->target.wave_size));
}

static Node *draw_operand_node(Generator *, Type, OperandKind, unsigned depth, bool may_be_constant);

static Node *draw_operands(Generator *generator, const Operation *operation, unsigned depth) {
  Node *node = operation_node(generator->program, operation);
  unsigned varying = operation->across ? 1 : below(generator, 4) == 0 && operation->arity > 1;
  if (operation->across) add_child(node, lanes_node(generator));
  for (unsigned i = node->count; i < operation->arity; i++) {
    Type type = operation->operands[i];
    OperandKind kind = operation->kinds[i];
    bool is_leaf = i != varying && chance(generator, kind.style == STYLE_COUNT ? 85 : 55);
    add_child(node, operation->uniform_operands >> i & 1
                        ? draw_uniform(generator, type)
                        : draw_operand_node(generator, type, kind, is_leaf ? 0 : depth - 1, i != varying));
  }
  return node;
}

static const Operation *choose_operation(Generator *generator, Type type) {
  if (generator->collective_count && generator->scope.lanes != UNKNOWN_LANES && chance(generator, 20))
    return generator->collectives[below(generator, generator->collective_count)];
  const Operation *operation = NULL;
  for (unsigned attempt = 0; attempt < 3 && (!operation || operation->result != type); attempt++)
    operation = generator->operations[below(generator, generator->operation_count)];
  return operation;
}

static Node *cast_to(Generator *generator, Type type, Node *value) {
  return add_child(new_node(generator->program, FORM_cast, type, 0), value);
}

static Node *draw_choice(Generator *generator, Type type, unsigned depth) {
  Node *node = add_child(new_node(generator->program, FORM_choice, type, 0), draw_condition(generator));
  int lanes = generator->scope.lanes;
  generator->scope.lanes = UNKNOWN_LANES;
  for (unsigned i = 0; i < 2; i++)
    add_child(node, draw_operand_node(generator, type, plain_kind(type), below(generator, depth), true));
  generator->scope.lanes = lanes;
  return node;
}

static Node *draw_load(Generator *generator, Array array) {
  Node *node = new_node(generator->program, FORM_load, generator->program->array_types[array], array);
  return add_child(node, draw_operand_node(generator, TYPE_u32, plain_kind(TYPE_u32), below(generator, 2), true));
}

// Its range starts empty, and is widened to what is true when the program is repaired.
static Node *draw_assumed(Generator *generator, Type type, unsigned depth) {
  Node *node = new_node(generator->program, FORM_assumed, type, 0);
  return add_child(node, draw_expression(generator, type, depth - 1));
}

static Node *draw_compound(Generator *generator, Type type, unsigned depth) {
  if (has_form(generator, FORM_cast) && chance(generator, 12)) {
    Type middle = draw_type(generator);
    return cast_to(generator, middle, draw_expression(generator, middle, depth - 1));
  }
  if (has_form(generator, FORM_choice) && chance(generator, 10)) return draw_choice(generator, type, depth);
  if (has_form(generator, FORM_store) && chance(generator, 12)) return draw_load(generator, ARRAY_LOCAL);
  if (has_form(generator, FORM_barrier) && chance(generator, 12)) return draw_load(generator, ARRAY_SHARED);
  if (has_form(generator, FORM_assumed) && !is_float(type) && type != TYPE_b1 && chance(generator, 15))
    return draw_assumed(generator, type, depth);
  return draw_operands(generator, choose_operation(generator, type), depth);
}

static Node *draw_operand_node(Generator *generator, Type type, OperandKind kind, unsigned depth,
                               bool may_be_constant) {
  bool is_leaf = depth == 0 || generator->program->node_count > generator->node_budget;
  Node *node = is_leaf ? draw_leaf(generator, type, kind, may_be_constant) : draw_compound(generator, type, depth);
  bool may_not_fit = is_float(node->type) && !is_float(type) && type != TYPE_b1;
  return may_not_fit ? cast_to(generator, type, node) : node;
}

Node *draw_expression(Generator *generator, Type type, unsigned depth) {
  return draw_operand_node(generator, type, plain_kind(type), depth, false);
}

// Most numbers are not zero, so a useful condition is a comparison.
Node *draw_condition(Generator *generator) {
  static const char *const comparisons[] = {"at_most", "greater", "greater", "equal", "unequal"};
  if (chance(generator, 15)) return draw_input(generator, TYPE_b1, plain_kind(TYPE_b1));
  Type type = draw_type(generator);
  const Operation *comparison = everyday_operation(comparisons[below(generator, COUNT_OF(comparisons))], type);
  return draw_operands(generator, comparison, 1 + below(generator, 2));
}
