// Draws statements, and with them whole kernels. It keeps track of which lanes run together, so that most barriers
// and collectives are valid where it puts them; repair.c removes the rest.
#include "suite/fuzz/generator.h"

#include "suite/cases/digest.h"

enum { MAX_NESTING = 3, MAX_LOOPS = 2, SMALLEST_BUDGET = 10, BUDGET_RANGE = 90 };

typedef void StatementDrawer(Generator *, Node *block);
static Node *draw_block(Generator *, Scope, unsigned statements);

static Node *statement(Generator *generator, Node *block, Form form, unsigned slot) {
  Node *node = new_node(generator->program, form, TYPE_b1, slot);
  add_child(block, node);
  return node;
}

static Node *draw_value(Generator *generator, Type type) {
  return draw_expression(generator, type, 1 + below(generator, 4));
}

static unsigned new_variable(Generator *generator, Type type) {
  generator->program->variable_types[generator->variable_count] = type;
  return generator->variable_count++;
}

static void draw_assign(Generator *generator, Node *block) {
  unsigned slot = below(generator, ORDINARY_VARIABLES);
  for (unsigned i = 0; i < ORDINARY_VARIABLES && !generator->scope.nesting && generator->unread >> slot & 1; i++)
    slot = (slot + 1) % ORDINARY_VARIABLES;
  add_child(statement(generator, block, FORM_assign, slot),
            draw_value(generator, generator->program->variable_types[slot]));
  generator->scope.readable |= 1U << slot;
  generator->unread |= 1U << slot;
}

static void add_output(Generator *generator, Node *block, Node *value) {
  add_child(statement(generator, block, FORM_output, generator->outputs++ % OUTPUT_SLOTS), value);
}

static void draw_output(Generator *generator, Node *block) {
  Type type = draw_type(generator);
  Node *value = draw_expression(generator, type, below(generator, 5));
  if (!is_float(value->type) && chance(generator, 30))
    value = add_child(new_node(generator->program, FORM_cast, draw_type(generator), 0), value);
  add_output(generator, block, value);
}

static void add_store(Generator *generator, Node *block, Form form, Array array, Node *index) {
  Node *node = add_child(statement(generator, block, form, array), index);
  add_child(node, draw_value(generator, generator->program->array_types[array]));
}

static void draw_store(Generator *generator, Node *block) {
  Node *index = chance(generator, 50) ? draw_uniform(generator, TYPE_u32) : draw_expression(generator, TYPE_u32, 1);
  add_store(generator, block, FORM_store, ARRAY_LOCAL, index);
}

// Between two barriers, each thread writes an element of its own, or any element atomically.
static void draw_exchange(Generator *generator, Node *block) {
  if (!generator->scope.whole_block) return;
  Program *program = generator->program;
  uint32_t forms = generator->forms;
  generator->forms &= ~(1U << FORM_barrier); // so that nothing reads meanwhile
  statement(generator, block, FORM_barrier, 0);
  if (has_form(generator, FORM_atomic) && chance(generator, 60)) {
    add_store(generator, block, FORM_atomic, ARRAY_SHARED, draw_expression(generator, TYPE_u32, 1));
  } else {
    Node *index = operation_node(program, everyday_operation(chance(generator, 50) ? "xor" : "plus", TYPE_u32));
    add_child(index, new_node(program, FORM_thread, TYPE_u32, 0));
    add_child(index, constant_node(program, TYPE_u32, below(generator, THREADS)));
    add_store(generator, block, FORM_store, ARRAY_SHARED, index);
  }
  statement(generator, block, FORM_barrier, 0);
  generator->forms = forms;
}

static Scope inner_scope(const Generator *generator, bool is_uniform) {
  Scope scope = generator->scope;
  scope.nesting++;
  if (!is_uniform) scope.lanes = UNKNOWN_LANES;
  scope.whole_block &= is_uniform;
  return scope;
}

static Node *draw_body(Generator *generator, Scope scope) {
  return draw_block(generator, scope, 1 + below(generator, 3));
}

// `taken = condition; lanes = ballot(taken); if (taken)`, within which collectives name those lanes.
static Node *ballot_on(Generator *generator, Node *block, Node *condition, Scope *inner) {
  const Operation *ballot = &collective_group()->operations.items[0];
  Program *program = generator->program;
  if (generator->scope.lanes == UNKNOWN_LANES || !supports(program->target, ballot->features)) return condition;
  unsigned taken = new_variable(generator, TYPE_b1), lanes = new_variable(generator, TYPE_u32);
  add_child(statement(generator, block, FORM_assign, taken), condition);
  Node *vote = add_child(operation_node(program, ballot), lanes_node(generator));
  add_child(statement(generator, block, FORM_assign, lanes), add_child(vote, variable_node(program, taken)));
  inner->lanes = (int)lanes;
  return variable_node(program, taken);
}

static void draw_if(Generator *generator, Node *block) {
  bool is_uniform = chance(generator, 20);
  Node *condition = is_uniform ? draw_uniform(generator, TYPE_b1) : draw_condition(generator);
  Scope first = inner_scope(generator, is_uniform), second = first;
  if (generator->collective_count && !is_uniform && chance(generator, 35))
    condition = ballot_on(generator, block, condition, &first);
  Node *node = add_child(statement(generator, block, FORM_if, 0), condition);
  add_child(node, draw_body(generator, first));
  add_child(node, draw_block(generator, second, below(generator, 2)));
}

static void draw_switch(Generator *generator, Node *block) {
  Node *node = add_child(statement(generator, block, FORM_switch, 0), draw_expression(generator, TYPE_u32, 1));
  node->bits = below(generator, 1 << SWITCH_ARMS);
  for (unsigned arm = 0; arm < SWITCH_ARMS; arm++)
    add_child(node, draw_block(generator, inner_scope(generator, false), 1));
}

static void draw_loop(Generator *generator, Node *block) {
  if (generator->scope.loops == MAX_LOOPS) return;
  bool is_uniform = chance(generator, 50);
  Type type = draw_type(generator);
  Node *node = statement(generator, block, FORM_loop, new_variable(generator, is_float(type) ? TYPE_s32 : type));
  node->bits = random_bits(&generator->random);
  Scope scope = inner_scope(generator, is_uniform);
  scope.loops++;
  scope.readable |= 1U << node->slot;
  add_child(node,
            is_uniform ? draw_uniform(generator, TYPE_u32) : draw_expression(generator, TYPE_u32, below(generator, 2)));
  add_child(node, draw_body(generator, scope));
}

static void draw_leave(Generator *generator, Node *block) {
  Node *node = add_child(statement(generator, block, FORM_if, 0), draw_condition(generator));
  Node *taken = draw_block(generator, inner_scope(generator, false), below(generator, 2));
  statement(generator, taken, FORM_leave, 1 + below(generator, 2));
  add_child(add_child(node, taken), new_node(generator->program, FORM_block, TYPE_b1, 0));
  generator->scope.lanes = UNKNOWN_LANES;
  generator->scope.whole_block = false;
}

static void draw_call(Generator *generator, Node *block) {
  Node *node = statement(generator, block, FORM_call, 0);
  node->bits = random_bits(&generator->random);
  add_child(node, draw_body(generator, inner_scope(generator, true)));
}

static void draw_statement(Generator *generator, Node *block) {
  static const struct {
    Form form;
    unsigned percent;
    StatementDrawer *draw;
  } optional[] = {{FORM_call, 25, draw_call},  {FORM_loop, 22, draw_loop},        {FORM_switch, 15, draw_switch},
                  {FORM_if, 28, draw_if},      {FORM_barrier, 30, draw_exchange}, {FORM_store, 30, draw_store},
                  {FORM_leave, 20, draw_leave}};
  bool has_room = generator->scope.nesting < MAX_NESTING && generator->variable_count + 2 <= MAX_VARIABLES &&
                  generator->program->node_count < generator->node_budget;
  for (size_t i = 0; has_room && i < COUNT_OF(optional); i++) {
    if (!has_form(generator, optional[i].form) || !chance(generator, optional[i].percent)) continue;
    optional[i].draw(generator, block);
    return;
  }
  (chance(generator, 70) ? draw_assign : draw_output)(generator, block);
}

static Node *draw_block(Generator *generator, Scope scope, unsigned statements) {
  Scope outer = generator->scope;
  generator->scope = scope;
  Node *block = new_node(generator->program, FORM_block, TYPE_b1, 0);
  while (statements--) draw_statement(generator, block);
  outer.readable |= generator->scope.readable & ((1U << ORDINARY_VARIABLES) - 1);
  generator->scope = outer;
  return block;
}

static void declare_variables(Generator *generator) {
  for (unsigned i = 0; i < ORDINARY_VARIABLES; i++) {
    Type result = generator->operations[below(generator, generator->operation_count)]->result;
    new_variable(generator, chance(generator, 50) ? result : draw_type(generator));
  }
  for (unsigned i = 0; i < PARAMETERS; i++) {
    Type type = draw_type(generator);
    Node *drawn = draw_input(generator, type, plain_kind(type));
    generator->program->parameters[i] = integer_value(type, drawn->values.of[0]);
  }
}

// Not every variable is written out, since many folds apply only to a value with one use.
static void add_final_outputs(Generator *generator, Node *root) {
  for (unsigned slot = 0; slot < ORDINARY_VARIABLES; slot++)
    if (generator->unread >> slot & 1 || (generator->scope.readable >> slot & 1 && chance(generator, 30)))
      add_output(generator, root, variable_node(generator->program, slot));
  if (!generator->outputs) draw_output(generator, root);
}

void generate_program(Program *program, Target target, uint64_t seed, uint64_t index) {
  program->target = target;
  Generator generator = {.program = program,
                         .random = {digest_word(digest_word(0, seed), index)},
                         .scope = {.lanes = ALL_LANES, .whole_block = true}};
  draw_palette(&generator);
  declare_variables(&generator);
  generator.node_budget = program->node_count + SMALLEST_BUDGET + below(&generator, BUDGET_RANGE);

  Node *root = program->root = new_node(program, FORM_block, TYPE_b1, 0);
  draw_assign(&generator, root);
  enum { MOST_STATEMENTS_AT_ONCE = 3 };
  while (program->node_count < generator.node_budget &&
         root->count + MOST_STATEMENTS_AT_ONCE + ORDINARY_VARIABLES <= MAX_CHILDREN)
    draw_statement(&generator, root);
  add_final_outputs(&generator, root);
  repair_program(&generator);
}
