#include "executor/ptx/parse/declaration.h"

#include <stdlib.h>

enum { MAX_ALIGNMENT = 1 << 16 };

static const struct {
  const char *spelling;
  unsigned bits;
} types[] = {
#define TYPE_ENTRY(name, spelling, bits) [PTX_##name] = {spelling, bits},
    PTX_TYPES(TYPE_ENTRY)};

unsigned ptx_type_bits(PtxType type) { return types[type].bits; }

bool ptx_type_is_signed(PtxType type) { return type != PTX_NO_TYPE && types[type].spelling[0] == 's'; }

PtxType type_named(Text spelling) {
  for (PtxType type = PTX_NO_TYPE + 1; type < PTX_TYPE_COUNT; type++)
    if (types[type].spelling[0] == spelling.start[0] && text_is(spelling, types[type].spelling)) return type;
  return PTX_NO_TYPE;
}

unsigned rows_of_type(PtxType type) { return type == PTX_B128 ? 2 : 1; }

static unsigned bytes_of_type(PtxType type) { return (types[type].bits + 7) / 8; }

static const SymbolKind *peek_state_space(const Lexer *lexer) {
  static const struct {
    const char *directive;
    SymbolKind kind;
  } spaces[] = {{".reg", SYMBOL_REGISTER},  {".param", SYMBOL_IN_FRAME}, {".local", SYMBOL_IN_FRAME},
                {".global", SYMBOL_GLOBAL}, {".const", SYMBOL_CONST},    {".shared", SYMBOL_SHARED}};
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    if (at_token(lexer, spaces[i].directive)) return &spaces[i].kind;
  return NULL;
}

bool at_declaration(const Lexer *lexer) { return peek_state_space(lexer); }

static uint64_t parse_alignment(Lexer *lexer) {
  uint64_t alignment = parse_number(lexer, MAX_ALIGNMENT);
  if (!alignment || alignment & (alignment - 1)) syntax_error(lexer, "an alignment must be a power of two");
  return alignment;
}

static void parse_specifier(Lexer *lexer, Symbol *symbol) {
  Text word = {lexer->token.text.start + 1, lexer->token.text.length - 1};
  if (type_named(word)) {
    symbol->type = type_named(word);
    next_token(lexer);
  } else if (accept_token(lexer, ".align")) {
    symbol->alignment = parse_alignment(lexer);
  } else if (accept_token(lexer, ".v2") || accept_token(lexer, ".v4")) {
    symbol->vector_length = word.start[1] - '0';
  } else if (accept_token(lexer, ".ptr")) { // describes what the parameter points to
    if (peek_state_space(lexer)) next_token(lexer);
    if (accept_token(lexer, ".align")) parse_alignment(lexer);
  } else if (accept_token(lexer, ".attribute")) {
    expect_token(lexer, "(");
    expect_token(lexer, ".managed");
    expect_token(lexer, ")");
    symbol->managed = true;
  } else {
    unexpected_token(lexer);
  }
}

Symbol parse_specifiers(Lexer *lexer) {
  const SymbolKind *kind = peek_state_space(lexer);
  if (!kind) unexpected_token(lexer);
  next_token(lexer);
  Symbol symbol = {.kind = *kind, .vector_length = 1};
  while (lexer->token.kind == TOKEN_DIRECTIVE) parse_specifier(lexer, &symbol);
  if (!symbol.type) syntax_error(lexer, "a declaration has no type");
  symbol.size = bytes_of_type(symbol.type) * symbol.vector_length;
  if (symbol.alignment < symbol.size) symbol.alignment = symbol.size;
  return symbol;
}

void parse_declarator(Lexer *lexer, Symbol *symbol) {
  symbol->name = expect_name(lexer);
  if (symbol->kind == SYMBOL_REGISTER) {
    if (!accept_token(lexer, "<")) return;
    symbol->range = parse_number(lexer, UINT32_MAX);
    expect_token(lexer, ">");
    return;
  }
  while (accept_token(lexer, "[")) {
    uint64_t length = at_token(lexer, "]") ? 0 : parse_integer(lexer);
    if (__builtin_mul_overflow(symbol->size, length, &symbol->size)) symbol->size = UINT64_MAX;
    if (symbol->size > MAX_ALLOCATED_BYTES) syntax_error(lexer, NO_ROOM_FOR(symbol->size));
    expect_token(lexer, "]");
  }
}

uint32_t add_rows(Lexer *lexer, Function *function, uint64_t count) {
  uint32_t first = function->row_count;
  if (first + count > FIRST_FREE_ROW + MAX_REGISTERS)
    syntax_error(lexer, "more than %d registers" OUR_LIMIT, MAX_REGISTERS);
  function->row_count += count;
  return first;
}

void place_in_function(Lexer *lexer, Function *function, Symbol *symbol) {
  if (symbol->kind == SYMBOL_REGISTER) {
    uint64_t registers = symbol->range ? symbol->range : 1;
    symbol->place = add_rows(lexer, function, registers * symbol->vector_length * rows_of_type(symbol->type));
    return;
  }
  symbol->place = align_up(function->frame_bytes, symbol->alignment);
  if (symbol->place + symbol->size > MAX_LOCAL_BYTES)
    syntax_error(lexer, "more than %d bytes of local memory", MAX_LOCAL_BYTES);
  function->frame_bytes = symbol->place + symbol->size;
  if (function->frame_alignment < symbol->alignment) function->frame_alignment = symbol->alignment;
}

void add_reference(PtxModule *module, Symbol *from, Symbol *to) {
  Reference *reference = arena_allocate(&module->arena, sizeof *reference);
  *reference = (Reference){to, from->references};
  from->references = reference;
}

DeviceAddress variable_address(const PtxModule *module, const Symbol *variable) {
  return variable->place + (variable->kind == SYMBOL_CONST ? (uintptr_t)module->const_bank : 0);
}

// name, generic(name), and either with an offset.
static uint64_t parse_initial_address(Lexer *lexer, PtxModule *module, Symbol *variable) {
  bool generic = accept_token(lexer, "generic");
  if (generic) expect_token(lexer, "(");
  Text name = expect_name(lexer);
  Symbol *target = map_find(&module->symbols, name.start, name.length);
  if (!target || target->kind == SYMBOL_SHARED || target->external)
    syntax_error(lexer, "%.*s has no address here", TEXT_ARGUMENTS(name));
  if (generic) expect_token(lexer, ")");
  add_reference(module, variable, target);
  uint64_t offset = at_token(lexer, "+") || at_token(lexer, "-") ? parse_integer(lexer) : 0;
  return (generic ? variable_address(module, target) : target->place) + offset;
}

static uint64_t parse_initial_value(Lexer *lexer, PtxModule *module, Symbol *variable) {
  if (lexer->token.kind == TOKEN_NAME) return parse_initial_address(lexer, module, variable);
  uint64_t bits;
  if (!literal_bits(parse_constant(lexer), variable->type, &bits)) syntax_error(lexer, "a value of the wrong type");
  if (!bits || !accept_token(lexer, "(")) return bits;
  // 0xFF00(name) is one byte of an address, in a packed structure.
  uint64_t whole =
      lexer->token.kind == TOKEN_NAME ? parse_initial_address(lexer, module, variable) : parse_integer(lexer);
  expect_token(lexer, ")");
  return (whole & bits) >> __builtin_ctzll(bits);
}

// Returns the bytes that the values fill, and stores them if `storage` is given. Compilers flatten arrays, so an
// inner list must be complete.
static uint64_t parse_initializer(Lexer *lexer, PtxModule *module, Symbol *variable, uint8_t *storage) {
  unsigned step = bytes_of_type(variable->type);
  uint64_t filled = 0, depth = 0;
  bool nested = false;
  do {
    while (accept_token(lexer, "{")) nested |= ++depth > 1;
    uint64_t value[2] = {at_token(lexer, "}") ? 0 : parse_initial_value(lexer, module, variable)};
    if (storage && filled + step > variable->size) syntax_error(lexer, "too many initial values");
    if (storage) memcpy(storage + filled, value, step);
    filled += step;
    while (depth && accept_token(lexer, "}")) depth--;
  } while (depth && accept_token(lexer, ","));
  if (depth) unexpected_token(lexer);
  if (storage && nested && filled != variable->size) syntax_error(lexer, "a nested initialiser is incomplete");
  return filled;
}

static void allocate_variable(Lexer *lexer, PtxModule *module, Symbol *variable) {
  size_t size = variable->size ? variable->size : 1;
  if (variable->kind == SYMBOL_GLOBAL) {
    variable->place = allocate_zeroed_region(module->memory, size, variable->alignment);
    if (!variable->place) syntax_error(lexer, NO_ROOM_FOR(size));
  } else {
    if (!module->const_bank) module->const_bank = aligned_alloc(MAX_ALIGNMENT, MAX_CONST_BYTES);
    variable->place = align_up(module->const_bytes, variable->alignment);
    if (!module->const_bank || variable->place + size > MAX_CONST_BYTES)
      syntax_error(lexer, "more than %d bytes of constant memory", MAX_CONST_BYTES);
    module->const_bytes = variable->place + size;
    add_region(module->memory, memset(module->const_bank + variable->place, 0, size), size, true);
  }
  PUSH(module->regions, variable_address(module, variable));
}

void define_variable(Lexer *lexer, PtxModule *module, Symbol *variable) {
  if (variable->kind == SYMBOL_SHARED) {
    variable->address = arena_allocate(&module->arena, sizeof(Row));
    return;
  }
  if (variable->external) return;
  bool initialized = accept_token(lexer, "=");
  if (initialized && !variable->size) {
    Token start = lexer->token;
    variable->size = parse_initializer(lexer, module, variable, NULL);
    lexer->token = start;
  }
  allocate_variable(lexer, module, variable);
  if (initialized) parse_initializer(lexer, module, variable, host_bytes(variable_address(module, variable)));
}
