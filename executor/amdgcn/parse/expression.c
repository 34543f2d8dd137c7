// The assembler's constant expressions, by precedence climbing. Since clang 20 a kernel's descriptor is written in
// terms of the symbols that its callees define.
#include "executor/amdgcn/module.h"
#include "executor/amdgcn/parse/text.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
  GcnModule *module;
  const char *whole, *rest;
} Reader;

typedef uint64_t Combine(uint64_t, uint64_t);
#define COMBINE(name, expression) \
  static uint64_t name(uint64_t a, uint64_t b) { return expression; }

COMBINE(either, a || b)
COMBINE(both, (a && b))
COMBINE(equal, -(uint64_t)(a == b)) // a true comparison is all ones
COMBINE(unequal, -(uint64_t)(a != b))
COMBINE(less, -(uint64_t)((int64_t)a < (int64_t)b))
COMBINE(greater, less(b, a))
COMBINE(sum, a + b)
COMBINE(difference, a - b)
COMBINE(bit_or, a | b)
COMBINE(bit_xor, a ^ b)
COMBINE(bit_and, (a & b))
COMBINE(product, (a * b))
COMBINE(quotient, b ? a / b : 0)
COMBINE(shift_left, a << b % 64)
COMBINE(shift_right, a >> b % 64)
COMBINE(maximum, a > b ? a : b)
COMBINE(one_after_other, a ? align_up(b, 4) + a : b) // `a` accumulation registers follow `b` others
COMBINE(align_to, quotient(a + b - 1, b) * b)

// A longer spelling comes before its prefix.
static const struct Operator {
  const char *name;
  int precedence;
  Combine *combine;
} operators[] = {
    {"||", 1, either},  {"&&", 2, both},   {"<<", 6, shift_left}, {">>", 6, shift_right}, {"==", 3, equal},
    {"!=", 3, unequal}, {"<", 3, less},    {">", 3, greater},     {"+", 4, sum},          {"-", 4, difference},
    {"|", 5, bit_or},   {"^", 5, bit_xor}, {"&", 5, bit_and},     {"*", 6, product},      {"/", 6, quotient},
};

static const struct {
  const char *opening;
  Combine *combine;
} functions[] = {{"max(", maximum}, {"or(", bit_or}, {"alignto(", align_to}};

static _Noreturn void give_up(const Reader *reader) {
  gcn_unresolved(reader->module, "cannot evaluate `%.200s`", reader->whole);
}

static bool take(Reader *reader, const char *token) {
  reader->rest += blank_length(reader->rest);
  return skip_prefix(&reader->rest, token);
}

static uint64_t read_expression(Reader *, int least_precedence);
static uint64_t read_operand(Reader *);

// A symbol's value is kept, since the paths through a graph of calls are too many to follow.
static uint64_t value_of(GcnModule *module, Symbol *symbol) {
  if (symbol->kind == SYMBOL_CODE) return code_address(module, symbol->first);
  if (symbol->kind == SYMBOL_DATA) return gcn_variable_address(module, symbol);
  if (symbol->kind == SYMBOL_UNDEFINED) gcn_unresolved(module, "the symbol `%s` is not defined", symbol->name);
  if (symbol->expression) symbol->value = gcn_evaluate(module, symbol->expression);
  symbol->expression = NULL;
  return symbol->value;
}

// What follows an opening parenthesis. Only a function has several values there.
static uint64_t read_list(Reader *reader, Combine *combine) {
  uint64_t value = read_expression(reader, 1);
  while (combine && take(reader, ",")) value = combine(value, read_expression(reader, 1));
  if (!take(reader, ")")) give_up(reader);
  return value;
}

static uint64_t read_primary(Reader *reader) {
  if (take(reader, "-")) return -read_operand(reader);
  if (take(reader, "~")) return ~read_operand(reader);
  if (take(reader, "(")) return read_list(reader, NULL);
  if (take(reader, "totalnumvgprs("))
    return read_list(reader, has_one_vector_file(reader->module) ? one_after_other : maximum);
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (take(reader, functions[i].opening)) return read_list(reader, functions[i].combine);
  const char *word = reader->rest;
  size_t length = gcn_symbol_length(word);
  reader->rest += length;
  if (!length || *reader->rest == '(') give_up(reader);
  if (isdigit((unsigned char)*word)) return strtoull(word, NULL, 0);
  return value_of(reader->module, gcn_symbol(reader->module, word, length));
}

// Every cycle of calls in this file, and in the laying out of variables, passes through here.
static uint64_t read_operand(Reader *reader) {
  GcnModule *module = reader->module;
  if (++module->expression_depth > MAX_EXPRESSION_DEPTH)
    gcn_unresolved(module, "`%.200s` is more than %d expressions deep" OUR_LIMIT, reader->whole, MAX_EXPRESSION_DEPTH);
  uint64_t value = read_primary(reader);
  module->expression_depth--;
  return value;
}

static const struct Operator *next_operator(Reader *reader) {
  reader->rest += blank_length(reader->rest);
  for (size_t i = 0; *reader->rest && i < COUNT_OF(operators); i++)
    if (starts_with(reader->rest, operators[i].name)) return &operators[i];
  return NULL;
}

static uint64_t read_expression(Reader *reader, int least_precedence) {
  uint64_t value = read_operand(reader);
  for (const struct Operator *next = next_operator(reader); next && next->precedence >= least_precedence;
       next = next_operator(reader)) {
    reader->rest += strlen(next->name);
    value = next->combine(value, read_expression(reader, next->precedence + 1));
  }
  return value;
}

uint64_t gcn_evaluate(GcnModule *module, const char *expression) {
  Reader reader = {module, expression, expression};
  uint64_t value = read_expression(&reader, 1);
  if (*reader.rest) give_up(&reader);
  return value;
}
