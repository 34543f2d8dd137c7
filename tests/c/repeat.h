// Long, regular text for the tests of guards and limits.
#pragma once

#include "support/support.h"

#include <stdio.h>

// `before`, then `format` with i and i + 1 for each i below `count`, then `after`. To be freed.
static inline char *repeat(const char *before, const char *format, unsigned count, const char *after) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fputs(before, out);
  for (unsigned i = 0; i < count; i++) fprintf(out, format, i, i + 1);
  fputs(after, out);
  fclose(out);
  return text;
}
