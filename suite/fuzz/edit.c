// The edits of edit.h.
#include "suite/fuzz/edit.h"

typedef enum {
  EDIT_DROP,
  EDIT_FOLD,        // an expression becomes a constant
  EDIT_EXPOSE,      // an assignment or a store becomes an output
  EDIT_ISOLATE,     // an expression becomes the whole kernel, with inputs for its variables
  EDIT_ISOLATE_TOP, // the same, with inputs for its operands
  EDIT_HOIST,       // a node is replaced by its first child; the following ones take the others
  EDIT_KINDS = EDIT_HOIST + MAX_OPERANDS
} EditKind;

Edit edit_limit(const Program *program) { return program->node_count * EDIT_KINDS; }

static void add_size(Node *node, void *context) {
  static const unsigned sizes[FORM_COUNT] = {
      [FORM_constant] = 1, [FORM_input] = 1, [FORM_output] = 1, [FORM_call] = 8, [FORM_loop] = 4};
  *(unsigned *)context += node->form == FORM_block ? 0 : sizes[node->form] ? sizes[node->form] : 2;
}

unsigned program_size(const Program *program) {
  unsigned size = 0;
  visit_nodes(program->root, add_size, &size);
  return size;
}

static Node **find_link(Node *parent, const Node *node) {
  for (unsigned i = 0; i < parent->count; i++) {
    Node **link = parent->children[i] == node ? &parent->children[i] : find_link(parent->children[i], node);
    if (link) return link;
  }
  return NULL;
}

static void drop_state(Node *node, __attribute__((unused)) void *context) {
  if (node->form == FORM_variable || node->form == FORM_load) drop_node(node);
}

static void isolate(Program *program, Node *node, bool only_top) {
  for (unsigned i = 0; only_top && i < node->count; i++)
    if (node->children[i]->form != FORM_constant && node->children[i]->form != FORM_parameter)
      drop_node(node->children[i]);
  visit_nodes(node, drop_state, NULL);
  program->root->count = 0;
  add_child(program->root, add_child(new_node(program, FORM_output, TYPE_b1, 0), node));
}

static void fold(Node *node) {
  node->form = FORM_constant;
  node->bits = node->values.of[node->ran ? lowest_one(node->ran) : 0];
  node->count = 0;
}

static void expose(Node *node) {
  node->form = FORM_output;
  node->slot = OUTPUT_SLOTS - 1;
  node->children[0] = node->children[node->count - 1];
  node->count = 1;
}

static bool applies(const Node *node, EditKind kind) {
  if (kind == EDIT_DROP) return !is_empty(node) && node->form != FORM_input && node->form != FORM_constant;
  if (kind == EDIT_EXPOSE) return node->form == FORM_assign || node->form == FORM_store || node->form == FORM_atomic;
  if (kind == EDIT_FOLD) return is_expression(node) && node->form != FORM_input && node->form != FORM_constant;
  if (kind < EDIT_HOIST) return is_expression(node) && node->count;
  unsigned child = kind - EDIT_HOIST;
  return node->form != FORM_block && child < node->count && is_expression(node) == is_expression(node->children[child]);
}

bool apply_edit(Program *program, Edit edit) {
  if (edit >= edit_limit(program)) return false;
  Node *node = &program->nodes[edit / EDIT_KINDS], **link = find_link(program->root, node);
  EditKind kind = edit % EDIT_KINDS;
  if (!link || !applies(node, kind)) return false;
  if (kind == EDIT_DROP) drop_node(node);
  if (kind == EDIT_FOLD) fold(node);
  if (kind == EDIT_EXPOSE) expose(node);
  if (kind == EDIT_ISOLATE || kind == EDIT_ISOLATE_TOP) isolate(program, node, kind == EDIT_ISOLATE_TOP);
  if (kind >= EDIT_HOIST) *link = node->children[kind - EDIT_HOIST];
  return true;
}
