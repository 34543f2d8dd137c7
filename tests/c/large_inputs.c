// The tests of limits that take seconds, and so are run neither under the sanitizers nor under an emulator.
#include "executor/cudart/link.h"
#include "executor/limits.h"
#include "tests/c/amdgcn_kernel.h"
#include "tests/c/cap.h"
#include "tests/c/ptx_kernel.h"
#include "tests/c/repeat.h"

// A reader whose time grows with the square of its input would run into the cap.
enum { MANY = 200000 };

static void test_many_of_a_kind(void) {
  char *registers = repeat("", ".reg .b32 x%u_; mov.u32 %%r0, 7;", MANY, STORE_R0);
  CHECK_WORDS(1, 7, .body = registers);
  char *ranges = repeat("", ".reg .b32 %%r<1>; mov.u32 %%r9, 7;", MANY, "mov.u32 %r0, %r9;" STORE_R0);
  CHECK_WORDS(1, 7, .body = ranges);
  char *variables = repeat("", ".global .u32 v%u = %u;", MANY, "");
  CHECK_WORDS(1, 7, variables, .body = "ld.global.u32 %r0, [v6];" STORE_R0);
  char *unit = repeat("", "(;{}", MANY, ""), *linked = link_ptx((const char *[]){unit, ".global .u32 x;"}, 2);
  CHECK_CONTAINS(linked, ".global .u32 x;");
  char *texts[] = {registers, ranges, variables, unit, linked};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
}

static void test_many_amd_variables(void) {
  char *uses = repeat("", "v_mov_b32 v2, x%u@abs32@lo\n", MANY, "v_mov_b32 v2, 7\n.data\n");
  char *body = repeat(uses, "x%u: .long 0\n", MANY, ".text");
  CHECK_GIVES(7, body);
  free(uses);
  free(body);
}

// The heap is nearly full, and is freed in the order in which it was taken.
static void test_many_heap_blocks(void) {
  const char *declarations = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);"
                             ".global .u64 blocks[500000];";
  CHECK_WORDS(1, 7, declarations, .threads = 1,
              .body = "mov.u64 %rd1, blocks; add.u64 %rd2, %rd1, 4000000;"
                      "take: call (%rd0), malloc, (4); st.u32 [%rd0], 7; st.global.u64 [%rd1], %rd0;"
                      "add.u64 %rd1, %rd1, 8; setp.lt.u64 %p0, %rd1, %rd2; @%p0 bra take; mov.u64 %rd1, blocks;"
                      "give: ld.global.u64 %rd0, [%rd1]; ld.u32 %r0, [%rd0]; call free, (%rd0);"
                      "add.u64 %rd1, %rd1, 8; setp.lt.u64 %p0, %rd1, %rd2; @%p0 bra give;" STORE_R0);
}

static void test_most_registers(void) {
  CHECK_WORDS(
      1, 7,
      ".func (.reg .b32 last) f() { .reg .b32 many<1048575>; mov.u32 many1048574, 7; mov.u32 last, many1048574; }",
      .body = "call (%r0), f;" STORE_R0);
}

// In the largest cluster, a fence and an arrival each cost every thread 66 KiB of vector clock.
static void test_race_detection(void) {
  CHECK_UNRESOLVED("need more than 2048 MiB" OUR_LIMIT, ".shared .b64 barriers[1024];", .threads = 1024, .blocks = 16,
                   .cluster = 16,
                   .body = "fence.acq_rel.cta; mov.u32 %r0, barriers; mad.lo.u32 %r0, %t, 8, %r0;"
                           "mbarrier.init.shared.b64 [%r0], 1; mbarrier.arrive.shared.b64 %rd0, [%r0];");
}

int main(void) {
  cap(RLIMIT_CPU, 30);
  cap(RLIMIT_AS, 768 << 20);
  test_many_heap_blocks();
  test_most_registers();
  test_many_of_a_kind();
  test_many_amd_variables();
  cap(RLIMIT_AS, MAX_WORKING_BYTES + (512 << 20));
  test_race_detection();
  return finish_checks();
}
