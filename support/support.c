#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("warpcheck: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(2);
}

static void *or_die(void *block) {
  if (!block) die("out of memory");
  return block;
}

void *allocate_zeroed(size_t count, size_t size) { return or_die(calloc(count ? count : 1, size)); }

void *reallocate(void *block, size_t count, size_t size) {
  return or_die(reallocarray(block, count ? count : 1, size));
}

char *format_string(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return or_die(length < 0 ? NULL : text);
}

char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  char *bytes = NULL;
  size_t length = 0;
  for (size_t capacity = 1 << 16; !feof(file) && !ferror(file); capacity *= 2) {
    bytes = reallocate(bytes, capacity + 1, 1);
    length += fread(bytes + length, 1, capacity - length, file);
    bytes[length] = '\0';
  }
  if (ferror(file)) {
    free(bytes);
    bytes = NULL;
  }
  fclose(file);
  if (size) *size = length;
  return bytes;
}
