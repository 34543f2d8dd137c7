#include "suite/worker/outcome.h"

#include <stdio.h>
#include <string.h>

#define VERDICT_NAME(name) #name,
const char *const verdict_names[VERDICT_COUNT] = {VERDICTS(VERDICT_NAME)};
const char *const stage_names[STAGE_COUNT] = {"", "compile", "assemble", "link", "run", "compare"};

void conclude(Outcome *outcome, Verdict verdict, Stage stage, const char *format, ...) {
  outcome->verdict = verdict;
  outcome->stage = stage;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->detail, sizeof outcome->detail, format, arguments);
  va_end(arguments);
}

void append_detail(Outcome *outcome, const char *format, ...) {
  size_t used = strlen(outcome->detail);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(outcome->detail + used, sizeof outcome->detail - used, format, arguments);
  va_end(arguments);
}
