// Variables, and the relocations through which code reaches them. Each variable is a region of its own, so that an
// access beyond one does not land in the next.
#include "executor/amdgcn/module.h"
#include "executor/amdgcn/parse/text.h"

#include <ctype.h>
#include <stdlib.h>

static const struct NumberDirective {
  const char *name;
  size_t size;
} numbers[] = {{".byte", 1}, {".short", 2}, {".long", 4}, {".quad", 8}};

static DeviceAddress new_region(GcnModule *module, size_t size) {
  DeviceAddress address = allocate_zeroed_region(&module->executor->memory, size, 0);
  if (!address) gcn_unresolved(module, NO_ROOM_FOR(size));
  PUSH(module->regions, address);
  return address;
}

// Takes what follows a backslash.
static uint8_t take_escape(const char **text) {
  static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
  unsigned value = 0, digits = 0;
  for (; digits < 3 && isdigit((unsigned char)**text); digits++) value = value * 8 + *(*text)++ - '0';
  if (digits) return value;
  const char *letter = strchr(letters, **text);
  char written = *(*text)++;
  return letter ? meanings[letter - letters] : written;
}

// These return the size, and write the bytes unless `to` is NULL. It holds zeros at first.
static size_t lay_out_string(const char *text, bool terminated, uint8_t *to) {
  size_t size = 0;
  for (text += *text == '"'; *text && *text != '"'; size++) {
    uint8_t byte = *text++;
    if (byte == '\\' && *text) byte = take_escape(&text);
    if (to) to[size] = byte;
  }
  if (to && terminated) to[size] = 0;
  return size + terminated;
}

// .zero COUNT[,BYTE]
static size_t lay_out_repeated(const char *text, uint8_t *to) {
  char *end = NULL;
  size_t size = strtoull(text, &end, 0);
  if (to && *end == ',') memset(to, (int)strtol(end + 1, NULL, 0), size);
  return size;
}

static size_t lay_out(GcnModule *module, const Statement *statement, uint8_t *to) {
  const char *name = statement->name;
  if (starts_with(name, ".asci")) return lay_out_string(statement->arguments, same_text(name, ".asciz"), to);
  if (same_text(name, ".zero")) return lay_out_repeated(statement->arguments, to);
  if (same_text(name, ".fill") || same_text(name, ".space") || same_text(name, ".octa"))
    gcn_unresolved(module, "line %u: warpcheck does not know the directive %s", statement->line, name);
  const struct NumberDirective *number;
  FIND_NAMED(number, numbers, name);
  if (number && to) memcpy(to, &(uint64_t){gcn_evaluate(module, statement->arguments)}, number->size);
  return number ? number->size : 0;
}

uint64_t gcn_variable_address(GcnModule *module, Symbol *symbol) {
  if (symbol->address) return symbol->address;
  const Statement *first = &module->data.items[symbol->first];
  size_t size = 0;
  for (const Statement *part = first; part->name; part++) {
    size_t part_size = lay_out(module, part, NULL);
    if (part_size > MAX_ALLOCATED_BYTES) gcn_unresolved(module, NO_ROOM_FOR(part_size));
    size += part_size;
  }
  symbol->address = new_region(module, size); // first, since the initialiser may lead back here
  PUSH(module->unfinished, symbol);
  uint8_t *to = host_bytes(symbol->address);
  for (const Statement *part = first; part->name; part++) to += lay_out(module, part, to);
  if (module->unfinished.items[0] == symbol) module->unfinished.count = 0;
  return symbol->address;
}

void gcn_abandon_evaluation(GcnModule *module) {
  while (module->unfinished.count) module->unfinished.items[--module->unfinished.count]->address = 0;
  module->expression_depth = 0;
}

static DeviceAddress table_entry_of(GcnModule *module, Symbol *symbol) {
  if (symbol->table_entry) return symbol->table_entry;
  uint64_t value = gcn_evaluate(module, symbol->name);
  symbol->table_entry = new_region(module, sizeof value);
  memcpy(host_bytes(symbol->table_entry), &value, sizeof value);
  return symbol->table_entry;
}

uint32_t gcn_relocate(GcnModule *module, const char *expression, uint64_t place) {
  Symbol *symbol = gcn_symbol(module, expression, gcn_symbol_length(expression));
  const char *rest = expression + strlen(symbol->name);
  uint64_t value = 0;
  if (skip_prefix(&rest, "@gotpcrel32"))
    value = table_entry_of(module, symbol) - place;
  else if (skip_prefix(&rest, "@rel32"))
    value = gcn_evaluate(module, symbol->name) - place;
  else if (skip_prefix(&rest, "@abs32"))
    value = gcn_evaluate(module, symbol->name);
  bool high = skip_prefix(&rest, "@hi");
  if (!high && !skip_prefix(&rest, "@lo"))
    gcn_unresolved(module, "warpcheck does not know the relocation `%s`", expression);
  value += *rest ? gcn_evaluate(module, rest + (*rest == '+')) : 0;
  return value >> (high ? 32 : 0);
}
