// printf and assert in device code, as the driver provides them: they print, where the executor's own only count.
#include "executor/cudart/runtime.h"
#include "executor/ptx/core/core.h"
#include "executor/ptx/core/printf.h"

static uint64_t call_vprintf(Warp *warp, int lane, const uint64_t *parameters) {
  return print_formatted(held_output(stdout), warp, lane, parameters);
}

// Each lane that fails prints its line, and the last one ends the kernel.
static uint64_t call_assertfail(Warp *warp, int lane, const uint64_t *parameters) {
  print_failed_assertion(held_output(stderr), warp, lane, parameters);
  if (warp->active >> lane == 1) warp_fault(warp, lane, "assertion failed");
  return 0;
}

void install_device_calls(PtxExecutor *cpu) {
  static const Builtin calls[] = {{"vprintf", 2, call_vprintf}, {"__assertfail", 5, call_assertfail}, {0}};
  cpu->own_builtins = calls;
}
