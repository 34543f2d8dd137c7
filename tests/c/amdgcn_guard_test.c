// Each way in which AMD assembly gives an address, a size or an index, aimed at the executor's own memory. These mean
// most under AddressSanitizer.
#include "tests/c/amdgcn_kernel.h"
#include "tests/c/repeat.h"

static void test_a_host_address_leads_nowhere(void) {
  static const char *const uses[] = {
      "global_store_dword v[4:5], v0, off",
      "flat_store_dword v[4:5], v0",
      "flat_atomic_swap v[4:5], v0",
      "scratch_store_dword v[4:5], v0, off",
      "ds_write_b32 v[4:5], v0",
      "s_load_dword s6, s[4:5], 0",
      "s_setpc_b64 s[4:5]",
      "s_swappc_b64 s[6:7], s[4:5]",
  };
  static uint32_t secret = 1000;
  uint64_t address = (uintptr_t)&secret;
  for (size_t i = 0; i < COUNT_OF(uses); i++) {
    char *body = format_string("s_mov_b32 s4, %u\n s_mov_b32 s5, %u\n v_mov_b32 v4, s4\n v_mov_b32 v5, s5\n %s",
                               (uint32_t)address, (uint32_t)(address >> 32), uses[i]);
    Ending ending = run(body, (uint32_t[THREADS]){0}, THREADS * sizeof(uint32_t));
    CHECK_WITH(ending.status == EXEC_FAULT && secret == 1000, "%s: %s", uses[i], ending.error);
    free(body);
  }
}

static void test_sizes_and_indices(void) {
  CHECK_STOPS(EXEC_FAULT, "of LDS", "ds_write_b32 v1, v0 offset:-4");
  CHECK_STOPS(EXEC_FAULT, "of scratch", "scratch_store_dword off, v0, off offset:-4");
  CHECK_STOPS(EXEC_UNRESOLVED, "`v` is not defined", "v_mov_b64 v[255:256], 0");
  CHECK_GIVES(t, "s_set_gpr_idx_on 255, gpr_idx(SRC0)\n v_mov_b32 v2, v255\n s_set_gpr_idx_off");
  CHECK_STOPS(EXEC_UNRESOLVED, "combination", "v_mfma_f32_16x16x6_f32 a[0:3], v0, v1, 0");
  CHECK_STOPS(EXEC_UNRESOLVED, "combination", "v_mfma_f64_32x32x2_f64 a[0:31], v[0:1], v[0:1], 0");
}

#define CHECK_TOO_DEEP(...) \
  do { \
    char *text = repeat(__VA_ARGS__); \
    CHECK_STOPS(EXEC_UNRESOLVED, "more than 500 expressions deep, which is warpcheck's limit", text); \
    free(text); \
  } while (0)

static void test_nesting_spares_the_stack(void) {
  enum { DEEP = 100000 };
  CHECK_TOO_DEEP("v_mov_b32 v2, ", "~", DEEP, "1");
  CHECK_TOO_DEEP("v_mov_b32 v2, ", "(", DEEP, "1");
  CHECK_TOO_DEEP("v_mov_b32 v2, x0\n", ".set x%u, x%u\n", DEEP, "");
  CHECK_TOO_DEEP("v_mov_b32 v2, x0\n.data\n", "x%u: .quad x%u\n", DEEP, ".text");
  CHECK_STOPS(EXEC_UNRESOLVED, "expressions deep", ".set x, x\n v_mov_b32 v2, x");

  char *calls = repeat("", "s_branch f%2$u@abs32@lo ; %1$u\nf%2$u:\n", DEEP, "");
  CHECK(run(calls, (uint32_t[THREADS]){0}, THREADS * sizeof(uint32_t)).reachable > DEEP);
  free(calls);
}

// Each function calls the next twice, so there are 2^100 paths.
static void test_a_symbol_is_evaluated_once(void) {
  char *text = repeat("v_mov_b32 v2, x0\n", ".set x%1$u, max(x%2$u, x%2$u)\n", 100, ".set x100, 7");
  CHECK_GIVES(7, text);
  free(text);
}

static void test_a_half_made_variable_is_not_kept(void) {
  char *text = format_string(frame, "v_mov_b32 v2, x\n.data\nx: .quad y\ny: .quad x\n.quad missing\n.text");
  Executor *executor = open_amdgcn_executor();
  Module *module = NULL;
  executor->ops->load(executor, &(Code){.arch = "gfx942", .assembly = text}, &module);
  Launch launch = {"k", {1, 1, 1}, {1, 1, 1}, {0}, 0, &(Argument){&(DeviceAddress){0}, sizeof(DeviceAddress)}, 1};
  for (int attempt = 0; attempt < 2; attempt++) {
    CHECK_EQUAL(executor->ops->launch(executor, module, &launch), EXEC_UNRESOLVED);
    CHECK_CONTAINS(executor->error, "`missing` is not defined");
  }
  executor->ops->unload(executor, module);
  executor->ops->close(executor);
  free(text);
}

int main(void) {
  test_a_host_address_leads_nowhere();
  test_sizes_and_indices();
  test_nesting_spares_the_stack();
  test_a_symbol_is_evaluated_once();
  test_a_half_made_variable_is_not_kept();
  return finish_checks();
}
