#include "executor/cudart/link.h"

#include "executor/ptx/parse/lexer.h"

#include <stdio.h>
#include <stdlib.h>

// In rising order of precedence.
typedef enum { LINKAGE_PRIVATE, LINKAGE_EXTERNAL, LINKAGE_WEAK, LINKAGE_VISIBLE } Linkage;

// A statement at file scope.
typedef struct {
  Text text;
  Text name; // empty unless it declares something
  Linkage linkage;
  bool is_variable;
  size_t unit;
} Statement;

typedef struct {
  VECTOR(Statement) statements;
  Arena arena;
  Map owners;   // for each name, the statement that keeps it
  Map *renamed; // for each unit, its private names that clash
} Linker;

static bool is_before(const Lexer *lexer, const char *end) { return lexer->token.text.start < end; }

static void skip_parentheses(Lexer *lexer, const char *end) {
  while (is_before(lexer, end) && !accept_token(lexer, ")")) next_token(lexer);
}

// The declared name is the first one outside parentheses, which hold results and attributes.
static void read_declaration(Statement *statement) {
  const char *end = statement->text.start + statement->text.length;
  Lexer lexer;
  start_lexer(&lexer, statement->text.start, 1);
  if (at_token(&lexer, ".extern")) statement->linkage = LINKAGE_EXTERNAL;
  if (at_token(&lexer, ".weak") || at_token(&lexer, ".common")) statement->linkage = LINKAGE_WEAK;
  if (at_token(&lexer, ".visible")) statement->linkage = LINKAGE_VISIBLE;
  bool is_function = false;
  while (is_before(&lexer, end) && lexer.token.kind != TOKEN_NAME) {
    is_function |= at_token(&lexer, ".func") || at_token(&lexer, ".entry");
    statement->is_variable |= at_token(&lexer, ".global") || at_token(&lexer, ".const") || at_token(&lexer, ".shared");
    if (text_is(next_token(&lexer).text, "(")) skip_parentheses(&lexer, end);
  }
  if (is_before(&lexer, end) && (is_function || statement->is_variable)) statement->name = lexer.token.text;
}

static Statement read_statement(Lexer *lexer, size_t unit) {
  static const char *const ends_with_its_line[] = {".version", ".target", ".address_size", ".file", ".loc"};
  Statement statement = {.text.start = lexer->token.text.start, .unit = unit};
  bool is_line = false;
  for (size_t i = 0; i < COUNT_OF(ends_with_its_line); i++) is_line |= at_token(lexer, ends_with_its_line[i]);
  (is_line ? skip_line : skip_statement)(lexer);
  statement.text.length = lexer->token.text.start - statement.text.start;
  if (!is_line) read_declaration(&statement);
  return statement;
}

static const Statement **owner_of(Linker *linker, Text name) {
  return (const Statement **)map_slot(&linker->owners, &linker->arena, name.start, name.length);
}

static void resolve_names(Linker *linker) {
  for (size_t i = 0; i < linker->statements.count; i++) {
    const Statement *statement = &linker->statements.items[i];
    if (!statement->name.length) continue;
    const Statement **owner = owner_of(linker, statement->name);
    if (!*owner || statement->linkage > (*owner)->linkage) *owner = statement;
  }
  for (size_t i = 0; i < linker->statements.count; i++) {
    const Statement *statement = &linker->statements.items[i];
    Text name = statement->name;
    if (name.length && statement->linkage == LINKAGE_PRIVATE && (*owner_of(linker, name))->unit != statement->unit)
      *map_slot(&linker->renamed[statement->unit], &linker->arena, name.start, name.length) = (void *)statement;
  }
}

// The parser keeps a variable's last declaration and a function's first body, where a linker keeps the strongest.
static bool is_superseded(Linker *linker, const Statement *statement) {
  if (!statement->name.length || statement->linkage == LINKAGE_PRIVATE) return false;
  const Statement *owner = *owner_of(linker, statement->name);
  if (statement->is_variable) return owner != statement;
  bool has_body = memchr(statement->text.start, '{', statement->text.length);
  return has_body && statement->linkage < owner->linkage;
}

static void write_statement(FILE *out, const Statement *statement, const Map *renamed) {
  const char *written = statement->text.start, *end = written + statement->text.length;
  Lexer lexer;
  for (start_lexer(&lexer, written, 1); renamed->count && is_before(&lexer, end);) {
    Text word = next_token(&lexer).text;
    if (!map_find(renamed, word.start, word.length)) continue;
    fwrite(written, 1, word.start + word.length - written, out);
    fprintf(out, "$unit%zu", statement->unit);
    written = word.start + word.length;
  }
  fwrite(written, 1, end - written, out);
  fputc('\n', out);
}

char *link_ptx(const char *const *units, size_t count) {
  if (count == 1) return format_string("%s", units[0]); // which keeps its line numbers
  Linker linker = {0};
  linker.renamed = arena_allocate(&linker.arena, count * sizeof(Map));
  for (size_t unit = 0; unit < count; unit++) {
    Lexer lexer;
    for (start_lexer(&lexer, units[unit], 1); lexer.token.kind != TOKEN_END;)
      PUSH(linker.statements, read_statement(&lexer, unit));
  }
  resolve_names(&linker);

  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out) die("out of memory");
  for (size_t i = 0; i < linker.statements.count; i++) {
    const Statement *statement = &linker.statements.items[i];
    if (!is_superseded(&linker, statement)) write_statement(out, statement, &linker.renamed[statement->unit]);
  }
  if (fclose(out) != 0) die("out of memory");
  free(linker.statements.items);
  free_arena(&linker.arena);
  return text;
}
