#include "suite/worker/code_check.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTION_HEADING "Function : "

typedef struct {
  const char *start, *end;
} Span;

// Takes the text up to the next separator off the front of `rest`.
static Span take_part(Span *rest, char separator) {
  const char *found = memchr(rest->start, separator, rest->end - rest->start);
  Span part = {rest->start, found ? found : rest->end};
  rest->start = found ? found + 1 : rest->end;
  return part;
}

static Span whole(const char *text) { return (Span){text, text + strlen(text)}; }
static bool is_empty(Span span) { return span.start == span.end; }

static bool equal(Span a, Span b) {
  return a.end - a.start == b.end - b.start && memcmp(a.start, b.start, a.end - a.start) == 0;
}

static bool has_modifier(Span modifiers, Span wanted) {
  while (!is_empty(modifiers))
    if (equal(take_part(&modifiers, '.'), wanted)) return true;
  return false;
}

static bool matches_alternative(Span mnemonic, Span alternative) {
  if (!equal(take_part(&mnemonic, '.'), take_part(&alternative, '.'))) return false;
  while (!is_empty(alternative))
    if (!has_modifier(mnemonic, take_part(&alternative, '.'))) return false;
  return true;
}

static bool matches(Span mnemonic, Span pattern) {
  while (!is_empty(pattern))
    if (matches_alternative(mnemonic, take_part(&pattern, '|'))) return true;
  return false;
}

bool mnemonic_matches(const char *mnemonic, const char *pattern) { return matches(whole(mnemonic), whole(pattern)); }

static char *copy_span(Span span) { return format_string("%.*s", (int)(span.end - span.start), span.start); }

typedef struct {
  Span pattern;
  Presence presence;
  bool found;
} Search;

static void search_instruction(void *context, const char *mnemonic, bool executed) {
  Search *search = context;
  if (search->found || (search->presence == MUST_BE_EXECUTED && !executed)) return;
  search->found = matches(whole(mnemonic), search->pattern);
}

bool has_kernel(Executor *cpu, Module *module, const char *kernel) {
  return cpu->ops->visit_instructions(cpu, module, kernel, search_instruction, &(Search){.found = true});
}

char *missing_instruction(Executor *cpu, Module *module, const char *kernel, const char *requirements,
                          Presence presence) {
  for (Span rest = whole(requirements ? requirements : ""); !is_empty(rest);) {
    Search search = {take_part(&rest, ' '), presence, false};
    cpu->ops->visit_instructions(cpu, module, kernel, search_instruction, &search);
    if (!search.found && !is_empty(search.pattern)) return copy_span(search.pattern);
  }
  return NULL;
}

static Span function_at(const char *heading) {
  const char *next = strstr(heading + 1, FUNCTION_HEADING);
  return next ? (Span){heading, next} : whole(heading);
}

// An opcode is a word of its own, so labels and symbols never match.
static bool function_holds(Span function, Span pattern) {
  while (!is_empty(function)) {
    Span line = take_part(&function, '\n');
    while (!is_empty(line)) {
      Span word = take_part(&line, ' ');
      if (!is_empty(word) && matches(word, pattern)) return true;
    }
  }
  return false;
}

// Debug builds leave the work in shared functions. The disassembly does not name a call's target, so a kernel
// that makes such a call is credited with every function that is not a kernel.
static bool some_callee_holds(const char *disassembly, Span pattern) {
  for (const char *at = disassembly; (at = strstr(at, FUNCTION_HEADING)); at++)
    if (strncmp(at + strlen(FUNCTION_HEADING), "k_", 2) != 0 && function_holds(function_at(at), pattern)) return true;
  return false;
}

char *missing_machine_instruction(const char *disassembly, const char *kernel, const char *requirements) {
  if (!requirements) return NULL;
  char *heading = format_string(FUNCTION_HEADING "%s\n", kernel);
  const char *found = strstr(disassembly, heading);
  free(heading);
  Span function = found ? function_at(found) : whole("");
  for (Span rest = whole(requirements); !is_empty(rest);) {
    Span pattern = take_part(&rest, ' ');
    if (is_empty(pattern) || function_holds(function, pattern)) continue;
    if (!function_holds(function, whole("CALL.ABS")) || !some_callee_holds(disassembly, pattern))
      return copy_span(pattern);
  }
  return NULL;
}
