#include "executor/cudart/journal.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool has_journal(void) { return getenv(JOURNAL_VARIABLE); }

void write_journal(const char *kind, const char *format, ...) {
  const char *path = getenv(JOURNAL_VARIABLE);
  FILE *journal = path ? fopen(path, "a") : NULL; // each time, since the program may fork or close our descriptor
  if (!journal) return;
  va_list arguments;
  va_start(arguments, format);
  fputs(kind, journal);
  vfprintf(journal, format, arguments);
  fputc('\n', journal);
  va_end(arguments);
  fclose(journal);
}

void remark(const char *kind, const char *text) {
  if (has_journal())
    write_journal(kind, "%s", text);
  else
    fprintf(stderr, "warpcheck: %s\n", text);
}

void cannot_run(const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fflush(NULL);
  remark(JOURNAL_GAP, text);
  _exit(2); // the program's destructors would call us again
}
