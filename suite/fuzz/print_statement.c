// Prints statements. All variables are declared at the top of their function, so a goto may skip any statement.
#include "suite/fuzz/printer.h"

static void print_block(Printer *printer, const Node *node) {
  printer->open_blocks[printer->depth] = node;
  printer->needs_label[printer->depth++] = false;
  for (unsigned i = 0; i < node->count; i++) print_statement(printer, node->children[i]);
  if (printer->needs_label[--printer->depth]) start_line(printer, "end_%zu:;", node_id(printer, node));
}

static void print_leave(Printer *printer, const Node *node) {
  unsigned target = printer->depth > node->slot ? printer->depth - 1 - node->slot : 0;
  printer->needs_label[target] = true;
  start_line(printer, "goto end_%zu;", node_id(printer, printer->open_blocks[target]));
}

static void print_braced(Printer *printer, const Node *body) {
  print_text(printer, " {");
  printer->indent++;
  print_statement(printer, body);
  printer->indent--;
  start_line(printer, "}");
}

static void finish_with(Printer *printer, const Node *value, Type type, const char *end) {
  print_expression(printer, value, type);
  print_text(printer, "%s", end);
}

static void print_assign(Printer *printer, const Node *node) {
  start_line(printer, "v%u = ", node->slot);
  finish_with(printer, node->children[0], printer->program->variable_types[node->slot], ";");
}

static void print_output(Printer *printer, const Node *node) {
  start_line(printer, "output(out_%s, %u) = ", device_type_name(output_type(node)), node->slot);
  finish_with(printer, node->children[0], output_type(node), ";");
}

static void print_store(Printer *printer, const Node *node) {
  start_line(printer, "%s", "");
  print_element(printer, node);
  print_text(printer, " = ");
  finish_with(printer, node->children[1], printer->program->array_types[node->slot], ";");
}

static void print_atomic(Printer *printer, const Node *node) {
  static const char *const for_cuda[ATOMIC_COUNT] = {"atomicAdd", "atomicXor", "atomicMax"};
  static const char *const for_amd[ATOMIC_COUNT] = {"__atomic_fetch_add", "__atomic_fetch_xor", "__atomic_fetch_max"};
  const Program *program = printer->program;
  bool is_amd = supports(program->target, feature_bits("amd"));
  start_line(printer, "%s(&", (is_amd ? for_amd : for_cuda)[program->atomic]);
  print_element(printer, node);
  print_text(printer, ", ");
  finish_with(printer, node->children[1], program->array_types[ARRAY_SHARED], is_amd ? ", __ATOMIC_RELAXED);" : ");");
}

static void print_barrier(Printer *printer, __attribute__((unused)) const Node *node) {
  start_line(printer, "__syncthreads();");
}

static void print_if(Printer *printer, const Node *node) {
  start_line(printer, "if (");
  finish_with(printer, node->children[0], TYPE_b1, ")");
  print_braced(printer, node->children[1]);
  if (is_empty(node->children[2])) return;
  print_text(printer, " else");
  print_braced(printer, node->children[2]);
}

static void print_switch(Printer *printer, const Node *node) {
  start_line(printer, "switch (");
  print_expression(printer, node->children[0], TYPE_u32);
  print_text(printer, " %% %d) {", SWITCH_ARMS + 1);
  for (unsigned arm = 0; arm < SWITCH_ARMS; arm++) {
    start_line(printer, "case %u:", arm);
    print_braced(printer, node->children[1 + arm]);
    if (!(node->bits >> arm & 1)) print_text(printer, " break;");
  }
  start_line(printer, "}");
}

static void print_loop(Printer *printer, const Node *node) {
  static const char *const unrolling[] = {NULL, NULL, "1", "2"};
  const char *factor = unrolling[node->bits % COUNT_OF(unrolling)];
  if (factor) start_line(printer, "#pragma unroll %s", factor);
  start_line(printer, "for (v%u = 0; (u32)v%u < (", node->slot, node->slot);
  print_expression(printer, node->children[0], TYPE_u32);
  print_text(printer, " & %d); v%u++)", LOOP_LIMIT, node->slot);
  print_braced(printer, node->children[1]);
}

void print_statement(Printer *printer, const Node *node) {
#define PRINT_ROW(name, spelling) [FORM_##name] = print_##name,
  static void (*const printers[])(Printer *, const Node *) = {STATEMENT_FORMS(PRINT_ROW)};
  printers[node->form](printer, node);
}
