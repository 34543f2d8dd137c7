// What the parts of the printer share.
#pragma once

#include "suite/fuzz/print.h"

enum { MAX_OPEN_BLOCKS = 64 };

typedef struct {
  FILE *out;
  const Program *program;
  unsigned indent;
  unsigned input_rows[MAX_NODES]; // by node

  const Node *open_blocks[MAX_OPEN_BLOCKS];
  bool needs_label[MAX_OPEN_BLOCKS];
  unsigned depth;
} Printer;

static inline size_t node_id(const Printer *printer, const Node *node) { return node - printer->program->nodes; }
static inline const char *variable_type(const Printer *printer, unsigned slot) {
  return device_type_name(printer->program->variable_types[slot]);
}

void print_text(Printer *, const char *format, ...) PRINTF_LIKE(2, 3);
void start_line(Printer *, const char *format, ...) PRINTF_LIKE(2, 3);

void print_expression(Printer *, const Node *, Type);
void print_element(Printer *, const Node *access);
void print_statement(Printer *, const Node *);

// Lists the outputs, inputs, scalars and, if asked, arrays in `uses`, as parameters or as arguments.
void print_context(Printer *, const Uses *, bool as_parameters, const char *separator);

void print_function(Printer *, const Node *call);
void print_call(Printer *, const Node *call);
