// File scope: the header, variables, and the signatures of functions, whose bodies are only skipped. A declaration
// that cannot be read is dropped, so that it costs only the code that names it.
#include "executor/ptx/parse/declaration.h"

#include <stdlib.h>

typedef struct {
  Lexer lexer;
  PtxModule *module;
  VECTOR(Symbol) parameters;
  Symbol *incomplete; // the variable whose initialiser is being read
  bool has_wide_addresses;
} ModuleParser;

static Target target_named(const char *name) {
  char *end = NULL;
  const char *number = name + strcspn(name, "0123456789");
  unsigned sm = strtoul(number, &end, 10);
  return (Target){sm, *end == 'a' || *end == 'f' ? *end : 0};
}

static Symbol **slot_of(PtxModule *module, Text name) {
  return (Symbol **)map_slot(&module->symbols, &module->arena, name.start, name.length);
}

static Parameters parse_parameters(ModuleParser *parser) {
  Lexer *lexer = &parser->lexer;
  parser->parameters.count = 0;
  if (accept_token(lexer, "(") && !accept_token(lexer, ")")) {
    do {
      Symbol parameter = parse_specifiers(lexer);
      parse_declarator(lexer, &parameter);
      bool plain_register = parameter.kind == SYMBOL_REGISTER && !parameter.range && parameter.vector_length == 1;
      if (parameter.kind != SYMBOL_IN_FRAME && !plain_register) syntax_error(lexer, "an unsupported kind of parameter");
      if (parser->parameters.count == MAX_PARAMETERS)
        syntax_error(lexer, "more than %d parameters" OUR_LIMIT, MAX_PARAMETERS);
      PUSH(parser->parameters, parameter);
    } while (accept_token(lexer, ","));
    expect_token(lexer, ")");
  }
  size_t count = parser->parameters.count;
  return (Parameters){arena_copy(&parser->module->arena, parser->parameters.items, count * sizeof(Symbol)), count};
}

static void place_kernel_parameter(Lexer *lexer, Function *kernel, Symbol *parameter) {
  uint64_t offset = align_up(kernel->parameter_bytes, parameter->alignment);
  if (offset + parameter->size > MAX_PARAMETER_BYTES)
    syntax_error(lexer, "more than %d bytes of parameters", MAX_PARAMETER_BYTES);
  parameter->kind = SYMBOL_KERNEL_PARAMETER;
  parameter->place = KERNEL_PARAMETER_START + offset;
  kernel->parameter_bytes = offset + parameter->size;
}

static void place_parameters(Lexer *lexer, Function *function, Parameters parameters) {
  for (size_t i = 0; i < parameters.count; i++)
    (function->is_kernel ? place_kernel_parameter : place_in_function)(lexer, function, &parameters.items[i]);
}

static Dim3 parse_dimensions(Lexer *lexer) {
  Dim3 size = {parse_number(lexer, UINT16_MAX), 1, 1};
  if (accept_token(lexer, ",")) size.y = parse_number(lexer, UINT16_MAX);
  if (accept_token(lexer, ",")) size.z = parse_number(lexer, UINT16_MAX);
  return size;
}

static void parse_function_directive(Lexer *lexer, Function *function) {
  static const char *const tuning[] = {".maxnreg", ".minnctapersm", ".maxnctapersm", ".abi_preserve",
                                       ".abi_preserve_control"};
  for (size_t i = 0; i < COUNT_OF(tuning); i++)
    if (accept_token(lexer, tuning[i])) {
      parse_integer(lexer);
      return;
    }
  if (accept_token(lexer, ".maxntid"))
    function->max_threads = parse_dimensions(lexer);
  else if (accept_token(lexer, ".reqntid"))
    function->required_threads = parse_dimensions(lexer);
  else if (accept_token(lexer, ".reqnctapercluster"))
    function->required_cluster = parse_dimensions(lexer);
  else if (accept_token(lexer, ".maxclusterrank"))
    function->max_cluster_size = parse_number(lexer, UINT16_MAX);
  else if (accept_token(lexer, ".explicitcluster"))
    function->explicit_cluster = true;
  else if (at_token(lexer, ".pragma"))
    skip_statement(lexer);
  else if (!accept_token(lexer, ".noreturn"))
    unexpected_token(lexer);
}

// A function keeps one symbol and one address through its prototypes and its definition.
static Function *declare_function(ModuleParser *parser, Text name) {
  PtxModule *module = parser->module;
  Symbol **slot = slot_of(module, name);
  if (*slot && !(*slot)->function) syntax_error(&parser->lexer, "%.*s is already a variable", TEXT_ARGUMENTS(name));
  if (*slot) return (*slot)->function;
  Function *function = arena_allocate(&module->arena, sizeof *function);
  function->symbol = *slot = arena_allocate(&module->arena, sizeof(Symbol));
  **slot = (Symbol){.name = name,
                    .kind = SYMBOL_FUNCTION,
                    .place = FUNCTION_START + FUNCTION_SPACING * module->functions.count,
                    .function = function};
  PUSH(module->functions, function);
  return function;
}

static void parse_function(ModuleParser *parser, bool is_kernel) {
  Lexer *lexer = &parser->lexer;
  Function header = {.is_kernel = is_kernel, .row_count = FIRST_FREE_ROW, .frame_alignment = 8};
  header.results = parse_parameters(parser);
  Text name = expect_name(lexer);
  header.parameters = parse_parameters(parser);
  place_parameters(lexer, &header, header.results);
  place_parameters(lexer, &header, header.parameters);
  while (lexer->token.kind == TOKEN_DIRECTIVE) parse_function_directive(lexer, &header);
  if (at_token(lexer, "{")) {
    header.body = lexer->token.text.start;
    header.body_line = lexer->token.line;
  } else if (!at_token(lexer, ";")) {
    unexpected_token(lexer);
  }
  Function *function = declare_function(parser, name);
  header.symbol = function->symbol;
  if (!function->body) *function = header;
  skip_statement(lexer);
}

// Both names then share an address, and the alias leads to the other's body, which may come later.
static void parse_alias(ModuleParser *parser) {
  Lexer *lexer = &parser->lexer;
  Function *alias = declare_function(parser, expect_name(lexer));
  expect_token(lexer, ",");
  Function *aliasee = declare_function(parser, expect_name(lexer));
  expect_token(lexer, ";");
  Symbol *symbol = alias->symbol;
  parser->module->functions.items[(symbol->place - FUNCTION_START) / FUNCTION_SPACING] = aliasee;
  symbol->function = aliasee;
  symbol->place = aliasee->symbol->place;
  add_reference(parser->module, symbol, aliasee->symbol);
}

static void parse_variables(ModuleParser *parser, bool external) {
  Lexer *lexer = &parser->lexer;
  Symbol specifiers = parse_specifiers(lexer);
  specifiers.external = external;
  if (specifiers.kind == SYMBOL_REGISTER || specifiers.kind == SYMBOL_IN_FRAME)
    syntax_error(lexer, "that state space cannot be used at file scope");
  do {
    Symbol *variable = arena_copy(&parser->module->arena, &specifiers, sizeof specifiers);
    parse_declarator(lexer, variable);
    *slot_of(parser->module, variable->name) = parser->incomplete = variable; // it may hold its own address
    define_variable(lexer, parser->module, variable);
    parser->incomplete = NULL;
  } while (accept_token(lexer, ","));
  expect_token(lexer, ";");
}

static void parse_file_statement(ModuleParser *parser) {
  Lexer *lexer = &parser->lexer;
  if (accept_token(lexer, ".version")) {
    next_token(lexer);
  } else if (accept_token(lexer, ".target")) {
    parser->module->target = target_named(expect_name(lexer).start);
    while (accept_token(lexer, ",")) expect_name(lexer);
  } else if (accept_token(lexer, ".address_size")) {
    parser->has_wide_addresses = parse_integer(lexer) == 64;
  } else if (at_token(lexer, ".file") || at_token(lexer, ".loc")) {
    skip_line(lexer);
  } else if (at_token(lexer, ".section") || at_token(lexer, ".pragma") || at_token(lexer, ";")) {
    skip_statement(lexer);
  } else if (accept_token(lexer, ".alias")) {
    parse_alias(parser);
  } else {
    bool external = at_token(lexer, ".extern");
    if (external || at_token(lexer, ".visible") || at_token(lexer, ".weak") || at_token(lexer, ".common"))
      next_token(lexer);
    bool is_kernel = accept_token(lexer, ".entry");
    if (is_kernel || accept_token(lexer, ".func"))
      parse_function(parser, is_kernel);
    else
      parse_variables(parser, external);
  }
}

static void parse_or_skip_statement(ModuleParser *parser) {
  const Token start = parser->lexer.token;
  if (!setjmp(parser->lexer.on_error)) {
    parse_file_statement(parser);
    return;
  }
  PtxModule *module = parser->module;
  if (!module->error) module->error = arena_format(&module->arena, "%s", parser->lexer.error);
  if (parser->incomplete) *slot_of(module, parser->incomplete->name) = NULL;
  parser->incomplete = NULL;
  parser->lexer.token = start;
  skip_statement(&parser->lexer);
}

PtxModule *parse_module(const char *text, const char *arch, RegionTable *memory) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  if (!strncmp(text, byte_order_mark, strlen(byte_order_mark))) text += strlen(byte_order_mark);
  PtxModule *module = allocate_zeroed(1, sizeof *module);
  module->memory = memory;
  ModuleParser parser = {.module = module};
  // These special registers locate shared memory that the driver keeps for libraries such as cooperative groups.
  start_lexer(&parser.lexer, ".shared .align 16 .b8 %reserved_smem_offset_0[512], %reserved_smem_offset_1[512];", 1);
  parse_or_skip_statement(&parser);
  start_lexer(&parser.lexer, arena_copy(&module->arena, text, strlen(text)), 1);
  while (parser.lexer.token.kind != TOKEN_END) parse_or_skip_statement(&parser);
  free(parser.parameters.items);
  if (arch && target_named(arch).sm) module->target = target_named(arch);
  if (parser.has_wide_addresses) return module;
  free_module(module);
  return NULL;
}

void free_module(PtxModule *module) {
  for (size_t i = 0; i < module->regions.count; i++) remove_region(module->memory, module->regions.items[i]);
  free(module->regions.items);
  free(module->functions.items);
  free(module->const_bank);
  free_arena(&module->arena);
  free(module);
}

Symbol *find_symbol(const PtxModule *module, const char *name) {
  return map_find(&module->symbols, name, strlen(name));
}

SymbolList reachable_symbols(PtxModule *module, Function *kernel) {
  decode_function(module, kernel); // its own symbol may have become an alias of another
  SymbolList found = {0};
  PUSH(found, kernel->symbol);
  kernel->symbol->visit = ++module->last_visit;
  for (size_t i = 0; i < found.count; i++) {
    Symbol *symbol = found.items[i];
    if (symbol->function) decode_function(module, symbol->function);
    for (const Reference *reference = symbol->references; reference; reference = reference->next) {
      if (reference->symbol->visit == module->last_visit) continue;
      reference->symbol->visit = module->last_visit;
      PUSH(found, reference->symbol);
    }
  }
  return found;
}
