// Past each limit of docs/limits.md, the executors refuse by name, within a cap on memory and processor time.
#include "executor/cudart/fatbin.h"
#include "executor/limits.h"
#include "tests/c/amdgcn_kernel.h"
#include "tests/c/ptx_kernel.h"

#include <sys/resource.h>

static void cap(int resource, rlim_t limit) {
#ifdef WARPCHECK_SANITIZED // its shadow memory is far above any cap
  if (resource == RLIMIT_AS) return;
#endif
  CHECK(setrlimit(resource, &(struct rlimit){limit, limit}) == 0);
}

static void test_working_memory(void) {
  CHECK_UNRESOLVED("need more than 2048 MiB" OUR_LIMIT, .threads = 1024, .body = ".reg .b32 many<1000000>;");
}

static void test_registers(void) {
  CHECK_UNRESOLVED("more than 1048576 registers" OUR_LIMIT, .body = ".reg .b32 many<99999999>;");
  CHECK_UNRESOLVED("more than 1048576 registers" OUR_LIMIT, .body = ".reg .v4 .b128 many<536870912>;");
  CHECK_WORDS(1, 7, .body = ".reg .b32 many<300000>; mov.u32 many299999, 7; mov.u32 %r0, many299999;" STORE_R0);
}

static void test_call_depth(void) {
  const char *descend = ".func f(.reg .b32 n) { .reg .pred p; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; @p call f, (n); }";
  CHECK_WORDS(1, 7, descend, .body = "call f, (4096); mov.u32 %r0, 7;" STORE_R0);
  CHECK_UNRESOLVED("more than 4096 deep" OUR_LIMIT, descend, .body = "call f, (4097);");
}

static void test_global_memory(void) {
  const char *message = "at most 16384 MiB" OUR_LIMIT;
  CHECK_UNRESOLVED(message, ".global .b8 x[17179869185];", .body = "ld.global.u8 %r0, [x];");
  CHECK_UNRESOLVED(message, ".global .b64 x[-1][-1];", .body = "ld.global.u8 %r0, [x];");
  CHECK_STOPS(EXEC_UNRESOLVED, message, "v_mov_b32 v2, x\n.comm x,17179869185,1");
}

static void test_amd_arguments(void) {
  CHECK_STOPS(EXEC_UNRESOLVED, "1048576 bytes of arguments" OUR_LIMIT,
              ".amdhsa_kernel k\n.amdhsa_kernarg_size 4000000000\n.end_amdhsa_kernel");
}

// One entry of PTX for sm_80, which says that it expands to a byte too many.
static void test_compressed_code(void) {
  uint64_t words[11] = {0x00100001ba55ed50, 72, 0x0000004001010001, 8, 8, 80ULL << 32, 0, 0x8000, 0,
                        MAX_CODE_BYTES + 1};
  FatBinaries found = find_fat_binaries((const char *)words, sizeof words);
  EmbeddedPtx ptx = extract_ptx(found, 80);
  CHECK_CONTAINS(ptx.problem, "more than 1024 MiB of device code" OUR_LIMIT);
  free(ptx.problem);
  free(found.items);
}

int main(void) {
  cap(RLIMIT_CPU, 30);
  cap(RLIMIT_AS, 256 << 20);
  test_working_memory();
  test_registers();
  test_call_depth();
  test_global_memory();
  test_amd_arguments();
  test_compressed_code();
  return finish_checks();
}
