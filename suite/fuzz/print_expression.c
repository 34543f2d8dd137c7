// Prints expressions. Every conversion is a cast and every operator a function, so C's promotions never matter.
#include "suite/fuzz/printer.h"

#include <inttypes.h>

static void print_number(Printer *printer, Type type, uint64_t bits) {
  const char *name = device_type_name(type);
  double value = number_value(type, bits);
  if (type == TYPE_b1)
    print_text(printer, bits ? "true" : "false");
  else if (is_float(type) && !isfinite(value))
    print_text(printer, "(%s)%s", name,
               isnan(value) ? "__builtin_nan(\"\")"
               : value > 0  ? "__builtin_huge_val()"
                            : "-__builtin_huge_val()");
  else if (is_float(type))
    print_text(printer, "%a%s", value, type == TYPE_f32 ? "f" : "");
  else if (fabs(value) < 1000)
    print_text(printer, "(%s)%d", name, (int)value);
  else
    print_text(printer, "(%s)0x%" PRIx64, name, bits);
}

static void print_constant(Printer *printer, const Node *node) { print_number(printer, node->type, node->bits); }

static void print_input(Printer *printer, const Node *node) {
  print_text(printer, "input<%s>(in, %u)", device_type_name(node->type), printer->input_rows[node_id(printer, node)]);
}

static void print_parameter(Printer *printer, const Node *node) {
  print_text(printer, node->type == TYPE_b1 ? "(%s)(p%u & 1)" : "(%s)p%u", device_type_name(node->type), node->slot);
}

static void print_thread(Printer *printer, const Node *node) {
  print_text(printer, node->slot ? "(threadIdx.x >> %u)" : "threadIdx.x", node->slot);
}

static void print_variable(Printer *printer, const Node *node) { print_text(printer, "v%u", node->slot); }

static void print_cast(Printer *printer, const Node *node) { print_expression(printer, node->children[0], node->type); }

static void print_operation(Printer *printer, const Node *node) {
  print_text(printer, "%s(", node->operation->function);
  for (unsigned i = 0; i < node->count; i++) {
    print_expression(printer, node->children[i], node->operation->operands[i]);
    print_text(printer, i + 1 < node->count ? ", " : ")");
  }
}

static void print_choice(Printer *printer, const Node *node) {
  static const char *const before[] = {"(", " ? ", " : "};
  for (unsigned i = 0; i < COUNT_OF(before); i++) {
    print_text(printer, "%s", before[i]);
    print_expression(printer, node->children[i], i ? node->type : TYPE_b1);
  }
  print_text(printer, ")");
}

static void print_assumed(Printer *printer, const Node *node) {
  print_text(printer, "assumed<%s>(", device_type_name(node->type));
  print_expression(printer, node->children[0], node->type);
  for (unsigned i = 0; i < 2; i++) {
    print_text(printer, ", ");
    print_number(printer, node->type, i ? node->highest : node->bits);
  }
  print_text(printer, ")");
}

void print_element(Printer *printer, const Node *access) {
  print_text(printer, access->slot == ARRAY_LOCAL ? "local[" : "shared[");
  print_expression(printer, access->children[0], TYPE_u32);
  print_text(printer, " %% %u]", array_length(access->slot));
}

static void print_load(Printer *printer, const Node *node) { print_element(printer, node); }

void print_expression(Printer *printer, const Node *node, Type type) {
#define PRINT_ROW(name, spelling) [FORM_##name] = print_##name,
  static void (*const printers[])(Printer *, const Node *) = {EXPRESSION_FORMS(PRINT_ROW)};
  if (node->type != type) print_text(printer, "(%s)", device_type_name(type));
  printers[node->form](printer, node);
}
