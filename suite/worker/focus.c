#include "suite/worker/focus.h"

#include <stdlib.h>
#include <string.h>

static size_t next_number(const char **text) {
  char *end = NULL;
  size_t number = strtoul(*text, &end, 10);
  if (*end != ':') die("a focus is TRIAL:FIRST:COUNT:BUFFER");
  *text = end + 1;
  return number;
}

void apply_focus(Trial *trial, const char *focus) {
  if (!focus) return;
  size_t index = next_number(&focus);
  size_t first = next_number(&focus);
  size_t count = next_number(&focus);
  for (Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++) {
    bool is_chosen = index == (size_t)trial->index && strcmp(buffer->name, focus) == 0;
    for (size_t i = 0; buffer->role == ROLE_OUTPUT && i < buffer->count; i++)
      if (!is_chosen || i < first || i >= first + count) expect_anything(buffer, i);
  }
}
