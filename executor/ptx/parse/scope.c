// The names in scope within a function. Two hash tables lead from a name to its innermost binding: one for plain
// names, and one for the prefixes of ranges such as %r<100>. Closing a scope brings back what its bindings hid.
#include "executor/ptx/parse/body.h"

enum { MAX_INDEX_DIGITS = 10 };

typedef struct Binding {
  Symbol *symbol;
  size_t order; // a later binding is the inner one
  void **slot;  // in its table
  struct Binding *hidden;
  const struct Binding *longer; // the innermost hidden range that has more registers
} Binding;

static const Binding *range_holding(const Binding *binding, uint64_t index) {
  while (binding && binding->symbol->range <= index) binding = binding->longer;
  return binding;
}

void declare_local(BodyParser *parser, Symbol *symbol) {
  LocalNames *names = &parser->local_names;
  Map *table = symbol->range ? &names->ranges : &names->plain;
  void **slot = map_slot(table, &names->arena, symbol->name.start, symbol->name.length);
  Binding *binding = arena_allocate(&names->arena, sizeof *binding);
  *binding =
      (Binding){symbol, names->bindings.count, slot, *slot, symbol->range ? range_holding(*slot, symbol->range) : NULL};
  *slot = binding;
  if (symbol->range && names->longest_prefix < symbol->name.length) names->longest_prefix = symbol->name.length;
  PUSH(names->bindings, binding);
}

// A prefix may itself end in digits, so each way of splitting the name is tried.
Symbol *look_up(const BodyParser *parser, Text name, uint32_t *index) {
  const LocalNames *names = &parser->local_names;
  const Binding *innermost = map_find(&names->plain, name.start, name.length);
  *index = 0;
  uint64_t number = 0, weight = 1;
  for (size_t digits = 1; digits < name.length && digits <= MAX_INDEX_DIGITS; digits++, weight *= 10) {
    unsigned digit = name.start[name.length - digits] - '0';
    if (digit > 9) break;
    number += digit * weight;
    if (name.length - digits > names->longest_prefix) continue;
    const Binding *range = range_holding(map_find(&names->ranges, name.start, name.length - digits), number);
    if (!range || (innermost && innermost->order > range->order)) continue;
    innermost = range;
    *index = number;
  }
  return innermost ? innermost->symbol : map_find(&parser->module->symbols, name.start, name.length);
}

void open_scope(BodyParser *parser) {
  PUSH(parser->scopes, (Scope){parser->scope, parser->local_names.bindings.count});
  parser->scope = parser->scopes.count - 1;
}

void close_scope(BodyParser *parser) {
  Scope scope = parser->scopes.items[parser->scope];
  LocalNames *names = &parser->local_names;
  while (names->bindings.count > scope.first_binding) {
    const Binding *binding = names->bindings.items[--names->bindings.count];
    *binding->slot = binding->hidden;
  }
  parser->scope = scope.parent;
}
