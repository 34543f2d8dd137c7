// Kernels are drawn with no regard for undefined behaviour, and then evaluated. Each node at fault is changed a
// little, until none is. So what remains is defined for its inputs, with none of the guards that would hide signed
// overflow, ranges and the like from the optimiser. A node has few repairs, of which the last drops it, so this ends.
#include "suite/fuzz/evaluate.h"
#include "suite/fuzz/generator.h"

static void tame_operands(Program *program, Node *node) {
  for (unsigned i = 0; i < node->count; i++) {
    Node *operand = node->children[i];
    const Operation *taming =
        taming_operation(node->form == FORM_cast ? operand->type : node->operation->operands[i], node->repairs);
    bool is_tamed = operand->form == FORM_operation && operand->repairs > TAMING_STEPS;
    if (!taming || (operand->form == FORM_constant && node->repairs + 1 < TAMING_STEPS)) continue;
    if (!is_tamed) node->children[i] = add_child(operation_node(program, taming), operand);
    node->children[i]->operation = taming;
    node->children[i]->repairs = TAMING_STEPS + 1;
  }
}

static void widen_range(Node *node) {
  uint64_t order = type_info[node->type].kind == KIND_SIGNED ? type_mask(node->type) / 2 + 1 : 0;
  if (!node->repairs) node->bits = node->highest = node->values.of[lowest_one(node->ran)];
  EACH_THREAD (thread, node->ran) {
    uint64_t value = node->values.of[thread];
    if ((value ^ order) < (node->bits ^ order)) node->bits = value;
    if ((value ^ order) > (node->highest ^ order)) node->highest = value;
  }
}

static void repair_node(Node *node, void *context) {
  Generator *generator = context;
  if (!node->undefined) return;
  node->undefined = false;
  bool can_be_tamed = node->form == FORM_cast || (node->form == FORM_operation && !node->operation->across);
  if (can_be_tamed && node->repairs < TAMING_STEPS)
    tame_operands(generator->program, node);
  else if (node->form == FORM_assumed && node->repairs < TAMING_STEPS)
    widen_range(node);
  else if (is_expression(node))
    *node = *draw_input(generator, node->type, plain_kind(node->type));
  else
    drop_node(node);
  node->repairs++;
}

void repair_program(Generator *generator) {
  Outputs outputs;
  while (!evaluate_program(generator->program, &outputs)) visit_nodes(generator->program->root, repair_node, generator);
}
