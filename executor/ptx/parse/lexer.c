#include "executor/ptx/parse/lexer.h"

#include <stdio.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static bool is_in_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

static const char *end_of_line(const char *at) { return at + strcspn(at, "\n"); }

static const char *skip_blanks(const char *at, uint32_t *line) {
  for (;;) {
    if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
      *line += *at++ == '\n';
    } else if (at[0] == '/' && at[1] == '/') {
      at = end_of_line(at);
    } else if (at[0] == '/' && at[1] == '*') {
      for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) *line += *at == '\n';
      if (*at) at += 2;
    } else {
      return at;
    }
  }
}

static const char *end_of_name(const char *at) {
  while (is_in_name(*at)) at++;
  return at;
}

static const char *end_of_directive(const char *at) {
  at = end_of_name(at + 1);
  while (at[0] == ':' && at[1] == ':') at = end_of_name(at + 2);
  return at;
}

static const char *end_of_number(const char *start) {
  bool decimal = !is_letter(start[1]) || start[1] == 'e' || start[1] == 'E';
  const char *at = end_of_name(start);
  if (decimal && *at == '.') at = end_of_name(at + 1);
  if (decimal && (at[-1] == 'e' || at[-1] == 'E') && (*at == '+' || *at == '-')) at = end_of_name(at + 1);
  return at;
}

static const char *end_of_string(const char *at) {
  for (at++; *at && *at != '"' && *at != '\n'; at++)
    if (*at == '\\' && at[1]) at++;
  return at + (*at == '"');
}

static const char *end_of_punctuation(const char *at) {
  bool doubled = at[0] == at[1] && strchr("<>&|", at[0]);
  bool comparison = at[1] == '=' && strchr("<>=!", at[0]);
  return at + 1 + (doubled || comparison);
}

void start_lexer(Lexer *lexer, const char *text, uint32_t line) {
  const char *start = skip_blanks(text, &line), *end = start;
  TokenKind kind = TOKEN_END;
  if (is_digit(*start)) {
    kind = TOKEN_NUMBER;
    end = end_of_number(start);
  } else if (is_in_name(*start) || (*start == '%' && is_in_name(start[1]))) {
    kind = TOKEN_NAME;
    end = end_of_name(start + 1);
  } else if (*start == '.') {
    kind = TOKEN_DIRECTIVE;
    end = end_of_directive(start);
  } else if (*start == '"') {
    kind = TOKEN_STRING;
    end = end_of_string(start);
  } else if (*start) {
    kind = TOKEN_PUNCTUATION;
    end = end_of_punctuation(start);
  }
  lexer->token = (Token){kind, {start, end - start}, line};
}

Token next_token(Lexer *lexer) {
  Token token = lexer->token;
  start_lexer(lexer, token.text.start + token.text.length, token.line);
  return token;
}

void syntax_error(Lexer *lexer, const char *format, ...) {
  int length = snprintf(lexer->error, sizeof lexer->error, "PTX line %u: ", lexer->token.line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(lexer->error + length, sizeof lexer->error - length, format, arguments);
  va_end(arguments);
  longjmp(lexer->on_error, 1);
}

void unexpected_token(Lexer *lexer) {
  if (lexer->token.kind == TOKEN_END) syntax_error(lexer, "unexpected end of file");
  syntax_error(lexer, "unexpected '%.*s'", TEXT_ARGUMENTS(lexer->token.text));
}

void expect_token(Lexer *lexer, const char *text) {
  if (!accept_token(lexer, text))
    syntax_error(lexer, "expected '%s' before '%.*s'", text, TEXT_ARGUMENTS(lexer->token.text));
}

Text expect_name(Lexer *lexer) {
  if (lexer->token.kind != TOKEN_NAME) unexpected_token(lexer);
  return next_token(lexer).text;
}

void skip_line(Lexer *lexer) { start_lexer(lexer, end_of_line(lexer->token.text.start), lexer->token.line); }

// Most of a module is skipped when it is loaded, so this looks only at the characters that matter.
void skip_statement(Lexer *lexer) {
  const char *at = lexer->token.text.start;
  uint32_t line = lexer->token.line;
  for (long depth = 0; *(at += strcspn(at, "{};/\"\n"));) {
    const char *after = *at == '"' ? end_of_string(at) : skip_blanks(at, &line);
    if (after != at) {
      at = after;
      continue;
    }
    char c = *at++;
    depth += (c == '{') - (c == '}');
    if (depth <= 0 && (c == '}' || c == ';')) break;
  }
  start_lexer(lexer, at, line);
}
