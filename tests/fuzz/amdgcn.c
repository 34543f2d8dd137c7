// The libFuzzer target for the AMD assembly reader and executor. It launches the kernel named `k`.
#include "executor/amdgcn/module.h"
#include "executor/amdgcn/parse/text.h"
#include "tests/fuzz/run_kernels.h"

enum { STEP_LIMIT = 2000 };

static const char *architecture_of(const uint8_t *input, size_t size) {
  static const char *const architectures[] = {"gfx908", "gfx90a", "gfx950"};
  for (size_t i = 0; i < COUNT_OF(architectures); i++)
    if (memmem(input, size, architectures[i], strlen(architectures[i]))) return architectures[i];
  return "gfx942";
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  Session session;
  if (!begin_session(&session, open_amdgcn_executor(), architecture_of(input, size), input, size)) return 0;
  session.executor->step_limit = STEP_LIMIT;
  const Kernel *kernel = gcn_kernel((GcnModule *)session.module, "k");
  size_t sizes[MAX_ARGUMENTS], count = 0;
  for (size_t i = 0; i < kernel->arguments.count && count < MAX_ARGUMENTS; i++)
    if (!starts_with(kernel->arguments.items[i].kind, "hidden_")) sizes[count++] = kernel->arguments.items[i].size;
  run_kernel(&session, "k", sizes, count);
  end_session(&session);
  return 0;
}
