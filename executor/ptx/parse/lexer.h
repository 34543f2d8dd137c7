// PTX as tokens, read on demand with one of lookahead. A dot always starts a new token, so `ld.global.u32` is a
// name and two directives, and `%tid.x` a name and one. A syntax error jumps to whoever set `on_error`.
#pragma once

#include "executor/ptx/module.h"

#include <setjmp.h>

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATION } TokenKind;

typedef struct {
  TokenKind kind;
  Text text; // a directive's includes its dot
  uint32_t line;
} Token;

typedef struct {
  Token token; // the next one
  jmp_buf on_error;
  char error[256];
} Lexer;

void start_lexer(Lexer *, const char *text, uint32_t line);
Token next_token(Lexer *); // returns the token that it steps over
_Noreturn void syntax_error(Lexer *, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void unexpected_token(Lexer *);

static inline bool at_token(const Lexer *lexer, const char *text) { return text_is(lexer->token.text, text); }
static inline bool accept_token(Lexer *lexer, const char *text) {
  if (!at_token(lexer, text)) return false;
  next_token(lexer);
  return true;
}
void expect_token(Lexer *, const char *text);
Text expect_name(Lexer *);

void skip_line(Lexer *);
// Past the next semicolon, or past the brace that closes the first one opened, whichever comes first.
void skip_statement(Lexer *);

typedef enum { LITERAL_SIGNED, LITERAL_UNSIGNED, LITERAL_F32, LITERAL_F64 } LiteralKind;

typedef struct {
  LiteralKind kind;
  uint64_t bits;
} Literal;

// A constant expression (constant.c).
Literal parse_constant(Lexer *);
uint64_t parse_integer(Lexer *);
uint64_t parse_number(Lexer *, uint64_t limit); // one token, so that it can stand between < and >
// False if the literal cannot stand for a value of the type.
bool literal_bits(Literal, PtxType, uint64_t *bits);
