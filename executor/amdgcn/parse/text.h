// The few operations on text that the parser and the decoders share.
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool same_text(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}
static inline size_t blank_length(const char *text) { return strspn(text, " \t\r"); }

// Moves past the prefix, if the text starts with it.
static inline bool skip_prefix(const char **text, const char *prefix) {
  if (!starts_with(*text, prefix)) return false;
  *text += strlen(prefix);
  return true;
}

static inline bool cut_suffix(char *text, const char *suffix) {
  size_t length = strlen(text), cut = strlen(suffix);
  if (length < cut || !same_text(text + length - cut, suffix)) return false;
  text[length - cut] = '\0';
  return true;
}

// Points `row` at the element of an array whose `name` is `wanted`, or sets it to NULL.
#define FIND_NAMED(row, table, wanted) \
  for (size_t left_ = ((row) = NULL, sizeof(table) / sizeof *(table)); left_ && !(row); left_--) \
  (row) = same_text((table)[left_ - 1].name, wanted) ? &(table)[left_ - 1] : NULL
