// One instruction as it is written, with its names looked up but with no meaning given to it yet.
#include "executor/ptx/parse/body.h"

static Text next_modifier(Lexer *lexer) {
  Text directive = next_token(lexer).text;
  return (Text){directive.start + 1, directive.length - 1};
}

// v.x to v.w, or v.r to v.a, of a vector register.
static void select_element(Term *term) {
  static const char names[] = "xyzwrgba";
  const char *found = term->selector.length == 1 ? strchr(names, term->selector.start[0]) : NULL;
  if (!found || (unsigned)(found - names) % 4 >= term->symbol->vector_length) return;
  term->row += (found - names) % 4 * rows_of_type(term->symbol->type);
  term->selector = (Text){0};
}

static void resolve_name(BodyParser *parser, Term *term) {
  uint32_t index = 0;
  Symbol *symbol = term->symbol = look_up(parser, term->name, &index);
  if (!symbol) {
    term->kind = text_is(term->name, "_") ? TERM_SINK : TERM_NAME;
  } else if (symbol->kind == SYMBOL_REGISTER) {
    term->kind = TERM_REGISTER;
    term->row = symbol->place + index * symbol->vector_length * rows_of_type(symbol->type);
  } else {
    term->kind = TERM_SYMBOL;
    if (symbol->kind != SYMBOL_IN_FRAME && symbol->kind != SYMBOL_KERNEL_PARAMETER)
      add_reference(parser->module, parser->function->symbol, symbol);
  }
}

static Term parse_term(BodyParser *parser) {
  Lexer *lexer = &parser->lexer;
  Token start = lexer->token;
  Term term = {.inverted = accept_token(lexer, "!")};
  term.minus = accept_token(lexer, "-");
  if (lexer->token.kind != TOKEN_NAME || at_token(lexer, "WARP_SZ")) {
    lexer->token = start;
    return (Term){.kind = TERM_LITERAL, .literal = parse_constant(lexer)};
  }
  term.name = expect_name(lexer);
  resolve_name(parser, &term);
  if (lexer->token.kind == TOKEN_DIRECTIVE) term.selector = next_modifier(lexer);
  if (term.kind == TERM_SYMBOL && accept_token(lexer, "[")) {
    term.offset = parse_integer(lexer) * (ptx_type_bits(term.symbol->type) / 8);
    expect_token(lexer, "]");
  } else if (at_token(lexer, "+") || at_token(lexer, "-")) {
    term.offset = parse_integer(lexer);
  }
  return term;
}

// Adds a term to the last operand. A whole vector register stands for its elements.
static void add_term(BodyParser *parser) {
  Statement *statement = &parser->statement;
  WrittenOperand *operand = &statement->operands.items[statement->operands.count - 1];
  Term term = parse_term(parser);
  unsigned count = term.kind == TERM_REGISTER ? term.symbol->vector_length : 1;
  if (count > 1 && term.selector.length) {
    select_element(&term);
    count = 1;
  }
  if (count > 1 && operand->shape == SHAPE_PLAIN) operand->shape = SHAPE_VECTOR;
  for (unsigned i = 0; i < count; i++) {
    if (i) term.row += rows_of_type(term.symbol->type);
    PUSH(statement->terms, term);
  }
  operand->count += count;
}

static void start_operand(BodyParser *parser, Shape shape) {
  PUSH(parser->statement.operands, (WrittenOperand){shape, parser->statement.terms.count, 0});
}

static void parse_terms(BodyParser *parser, Shape shape, const char *closer) {
  start_operand(parser, shape);
  if (shape == SHAPE_LIST && accept_token(&parser->lexer, closer)) return;
  do add_term(parser);
  while (accept_token(&parser->lexer, ","));
  expect_token(&parser->lexer, closer);
}

static void parse_value(BodyParser *parser, Shape shape) {
  if (shape == SHAPE_PLAIN && accept_token(&parser->lexer, "{")) {
    parse_terms(parser, SHAPE_VECTOR, "}");
  } else {
    start_operand(parser, shape);
    add_term(parser);
  }
}

static void parse_operand(BodyParser *parser) {
  Lexer *lexer = &parser->lexer;
  if (accept_token(lexer, "[")) {
    parse_value(parser, SHAPE_ADDRESS);
    while (accept_token(lexer, ",")) parse_value(parser, SHAPE_PLAIN);
    expect_token(lexer, "]");
    accept_token(lexer, ".unified");
  } else if (text_is(parser->statement.opcode, "call") && accept_token(lexer, "(")) {
    parse_terms(parser, SHAPE_LIST, ")");
  } else {
    parse_value(parser, SHAPE_PLAIN);
    if (accept_token(lexer, "|")) parse_value(parser, SHAPE_AFTER_BAR);
  }
}

void parse_statement(BodyParser *parser, Text opcode) {
  Lexer *lexer = &parser->lexer;
  Statement *statement = &parser->statement;
  statement->opcode = opcode;
  statement->modifier_count = 0;
  statement->operands.count = statement->terms.count = 0;
  while (lexer->token.kind == TOKEN_DIRECTIVE) {
    if (statement->modifier_count == MAX_MODIFIERS) syntax_error(lexer, "too many modifiers");
    statement->modifiers[statement->modifier_count++] = next_modifier(lexer);
  }
  if (accept_token(lexer, ";")) return;
  do parse_operand(parser);
  while (accept_token(lexer, ","));
  expect_token(lexer, ";");
}

PtxOperand parse_guard(BodyParser *parser) {
  Term term = {.inverted = accept_token(&parser->lexer, "!")};
  term.name = expect_name(&parser->lexer);
  resolve_name(parser, &term);
  if (term.kind != TERM_REGISTER || term.symbol->type != PTX_PRED)
    syntax_error(&parser->lexer, "%.*s is not a predicate", TEXT_ARGUMENTS(term.name));
  PtxOperand guard = register_at(term.row, 1);
  guard.negated = term.inverted;
  return guard;
}
