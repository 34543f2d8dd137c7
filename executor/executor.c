#include "executor/executor.h"

#include <stdio.h>

ExecStatus executor_fail(Executor *executor, ExecStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(executor->error, sizeof executor->error, format, arguments);
  va_end(arguments);
  return status;
}
