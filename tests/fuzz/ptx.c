// The libFuzzer target for the PTX reader and executor.
#include "executor/ptx/module.h"
#include "tests/fuzz/run_kernels.h"

#include <stdlib.h>

enum { STEP_LIMIT = 300 };

static void run_function(Session *session, const Function *kernel) {
  size_t sizes[MAX_ARGUMENTS], count = 0;
  for (; count < kernel->parameters.count && count < MAX_ARGUMENTS; count++)
    sizes[count] = kernel->parameters.items[count].size;
  char *name = format_string("%.*s", TEXT_ARGUMENTS(kernel->symbol->name));
  run_kernel(session, name, sizes, count);
  free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  Session session;
  if (!begin_session(&session, open_ptx_executor(), NULL, input, size)) return 0;
  session.executor->step_limit = STEP_LIMIT;
  const PtxModule *module = (const PtxModule *)session.module;
  for (size_t i = 0, launched = 0; i < module->functions.count && launched < MAX_KERNELS; i++) {
    if (!module->functions.items[i]->is_kernel) continue;
    run_function(&session, module->functions.items[i]);
    launched++;
  }
  end_session(&session);
  return 0;
}
