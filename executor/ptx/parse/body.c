// A function's body: nested scopes of declarations, labels and instructions. Labels are resolved at the end.
#include "executor/ptx/parse/body.h"
#include "executor/ptx/core/core.h"

#include <stdlib.h>

void emit_instruction(BodyParser *parser, Instruction instruction, Flow flow) {
  PUSH(parser->instructions, instruction);
  PUSH(parser->flows, flow);
}

static void parse_local_declaration(BodyParser *parser) {
  Lexer *lexer = &parser->lexer;
  Symbol specifiers = parse_specifiers(lexer);
  do {
    Symbol *symbol = arena_copy(&parser->module->arena, &specifiers, sizeof specifiers);
    parse_declarator(lexer, symbol);
    if (symbol->kind == SYMBOL_REGISTER || symbol->kind == SYMBOL_IN_FRAME)
      place_in_function(lexer, parser->function, symbol);
    else
      define_variable(lexer, parser->module, symbol);
    declare_local(parser, symbol);
  } while (accept_token(lexer, ","));
  expect_token(lexer, ";");
}

static void parse_label(BodyParser *parser, Text name) {
  Lexer *lexer = &parser->lexer;
  if (at_token(lexer, ".callprototype") || at_token(lexer, ".calltargets")) {
    skip_statement(lexer); // an indirect call is checked against the function that it finds
    return;
  }
  Label label = {.name = name, .scope = parser->scope, .instruction = parser->instructions.count};
  if (accept_token(lexer, ".branchtargets")) {
    parser->names.count = 0;
    do PUSH(parser->names, expect_name(lexer));
    while (accept_token(lexer, ","));
    expect_token(lexer, ";");
    label.target_count = parser->names.count;
    label.targets = arena_copy(&parser->module->arena, parser->names.items, label.target_count * sizeof(Text));
  }
  PUSH(parser->labels, label);
}

static void parse_instruction_or_label(BodyParser *parser) {
  Lexer *lexer = &parser->lexer;
  Instruction instruction = {.line = lexer->token.line, .guarded = accept_token(lexer, "@")};
  if (instruction.guarded) instruction.guard = parse_guard(parser);
  Text name = expect_name(lexer);
  if (!instruction.guarded && accept_token(lexer, ":")) {
    parse_label(parser, name);
    return;
  }
  parse_statement(parser, name);
  decode_statement(parser, instruction);
  parser->used_bytes = 0;
}

static void parse_pragma(BodyParser *parser) {
  static const char prefix[] = "\"used_bytes_mask ";
  const char *text = parser->lexer.token.text.start;
  if (strncmp(text, prefix, strlen(prefix)) == 0) parser->used_bytes = strtoul(text + strlen(prefix), NULL, 0);
  skip_statement(&parser->lexer);
}

static void parse_body(BodyParser *parser) {
  Lexer *lexer = &parser->lexer;
  do {
    if (accept_token(lexer, "{"))
      open_scope(parser);
    else if (accept_token(lexer, "}"))
      close_scope(parser);
    else if (at_token(lexer, ".loc") || at_token(lexer, ".file"))
      skip_line(lexer);
    else if (accept_token(lexer, ".pragma"))
      parse_pragma(parser);
    else if (at_token(lexer, ";"))
      skip_statement(lexer);
    else if (lexer->token.kind == TOKEN_DIRECTIVE)
      parse_local_declaration(parser);
    else
      parse_instruction_or_label(parser);
  } while (parser->scope);
  emit_instruction(parser, (Instruction){.run = run_return, .line = lexer->token.line}, (Flow){0});
}

static int compare_labels(const void *first, const void *second) {
  const Label *a = first, *b = second;
  if (a->scope != b->scope) return a->scope < b->scope ? -1 : 1;
  if (a->name.length != b->name.length) return a->name.length < b->name.length ? -1 : 1;
  return memcmp(a->name.start, b->name.start, a->name.length);
}

static const Label *find_label(BodyParser *parser, Text name, uint32_t scope, bool is_list) {
  for (; scope && parser->labels.count; scope = parser->scopes.items[scope].parent) {
    if (++parser->label_searches > MAX_FLOW_STEPS) syntax_error(&parser->lexer, TOO_TANGLED);
    Label key = {.name = name, .scope = scope};
    const Label *label = bsearch(&key, parser->labels.items, parser->labels.count, sizeof key, compare_labels);
    if (label && (label->targets != NULL) == is_list) return label;
  }
  syntax_error(&parser->lexer, "there is no label %.*s", TEXT_ARGUMENTS(name));
}

static void resolve_branch(BodyParser *parser, const LabelUse *use) {
  Instruction *instructions = parser->function->instructions;
  parser->lexer.token.line = instructions[use->instruction].line;
  const Label *label = find_label(parser, use->name, use->scope, use->indexed);
  Branch *branch = use->branch;
  branch->count = use->indexed ? label->target_count : 1;
  branch->targets = arena_allocate(&parser->module->arena, branch->count * sizeof(Instruction *));
  for (uint32_t i = 0; i < branch->count; i++) {
    const Label *target = use->indexed ? find_label(parser, label->targets[i], label->scope, false) : label;
    branch->targets[i] = &instructions[target->instruction];
    parser->flows.items[target->instruction].is_target = true;
  }
  if (!use->indexed) instructions[use->instruction].target = branch->targets[0];
}

static void keep_instructions(BodyParser *parser) {
  Function *function = parser->function;
  function->instruction_count = parser->instructions.count;
  function->instructions =
      arena_copy(&parser->module->arena, parser->instructions.items, function->instruction_count * sizeof(Instruction));
}

static void declare_parameters(BodyParser *parser, Parameters parameters) {
  for (size_t i = 0; i < parameters.count; i++) declare_local(parser, &parameters.items[i]);
}

static void decode_body(BodyParser *parser) {
  if (setjmp(parser->lexer.on_error)) {
    parser->function->error = arena_format(&parser->module->arena, "%s", parser->lexer.error);
    keep_instructions(parser); // those before the error can still be listed
    return;
  }
  Function *function = parser->function;
  open_scope(parser);
  declare_parameters(parser, function->results);
  declare_parameters(parser, function->parameters);
  start_lexer(&parser->lexer, function->body, function->body_line);
  uint32_t first_row_of_body = function->row_count;
  parse_body(parser);
  keep_instructions(parser);
  if (parser->labels.count) qsort(parser->labels.items, parser->labels.count, sizeof(Label), compare_labels);
  for (size_t i = 0; i < parser->label_uses.count; i++) resolve_branch(parser, &parser->label_uses.items[i]);
  if (!rank_instructions(function->instructions, parser->flows.items, function->instruction_count))
    syntax_error(&parser->lexer, TOO_TANGLED);
  share_temporary_rows(function, parser->flows.items, first_row_of_body);
}

void decode_function(PtxModule *module, Function *function) {
  if (function->decoded || !function->body) return;
  function->decoded = true;
  BodyParser parser = {.module = module, .function = function};
  decode_body(&parser);
  void *vectors[] = {parser.local_names.bindings.items,
                     parser.scopes.items,
                     parser.labels.items,
                     parser.label_uses.items,
                     parser.names.items,
                     parser.instructions.items,
                     parser.flows.items,
                     parser.statement.operands.items,
                     parser.statement.terms.items};
  for (size_t i = 0; i < COUNT_OF(vectors); i++) free(vectors[i]);
  free_arena(&parser.local_names.arena);
}
