// Making and walking the trees of tree.h.
#include "suite/fuzz/tree.h"

Node *new_node(Program *program, Form form, Type type, unsigned slot) {
  if (program->node_count == MAX_NODES) die("a generated kernel has more than %d nodes", MAX_NODES);
  Node *node = &program->nodes[program->node_count++];
  *node = (Node){.form = form, .type = type, .slot = slot};
  return node;
}

Node *add_child(Node *parent, Node *child) {
  if (parent->count == MAX_CHILDREN) die("a generated node has more than %d children", MAX_CHILDREN);
  parent->children[parent->count++] = child;
  return parent;
}

void visit_nodes(Node *node, NodeVisitor *visit, void *context) {
  for (unsigned i = 0; i < node->count; i++) visit_nodes(node->children[i], visit, context);
  visit(node, context);
}

static void add_uses(Node *node, void *context) {
  Uses *uses = context;
  Form form = node->form;
  if (form == FORM_variable || form == FORM_assign || form == FORM_loop) uses->variables |= 1U << node->slot;
  if (form == FORM_load || form == FORM_store || form == FORM_atomic) uses->arrays |= 1U << node->slot;
  if (form == FORM_parameter) uses->parameters |= 1U << node->slot;
  if (form == FORM_output) uses->output_slots[output_type(node)] |= 1U << node->slot;
  if (form == FORM_input) uses->inputs++;
}

Uses uses_of(Node *node) {
  Uses uses = {0};
  visit_nodes(node, add_uses, &uses);
  return uses;
}

bool is_empty(const Node *node) {
  for (unsigned i = 0; node->form == FORM_block && i < node->count; i++)
    if (!is_empty(node->children[i])) return false;
  return node->form == FORM_block;
}

void drop_node(Node *node) {
  // Threads that never got here borrow from one that did, so that their values suit the parent too.
  if (node->ran && node->form != FORM_input)
    EACH_THREAD (thread, ~node->ran) node->values.of[thread] = node->values.of[lowest_one(node->ran)];
  node->form = is_expression(node) ? FORM_input : FORM_block;
  node->count = 0;
}
