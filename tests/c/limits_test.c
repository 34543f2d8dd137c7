// At each limit of docs/limits.md the executors still run the code, and past it they refuse by name, within a cap on
// memory and processor time. large_inputs.c has the tests that take seconds.
#include "executor/common/race.h"
#include "executor/cudart/fatbin.h"
#include "executor/limits.h"
#include "tests/c/amdgcn_kernel.h"
#include "tests/c/cap.h"
#include "tests/c/ptx_kernel.h"
#include "tests/c/repeat.h"

#define STORE_7 " mov.u32 %r0, 7;" STORE_R0

static void test_working_memory(void) {
  CHECK_UNRESOLVED("need more than 2048 MiB" OUR_LIMIT, .threads = 1024, .body = ".reg .b32 many<1000000>;");
}

static void add_to(void *total, size_t bytes) { *(size_t *)total += bytes; }

// Each word has to remember each wave that read it.
static void test_race_history_is_counted(void) {
  enum { WAVES = 32, WORDS = 1024 };
  size_t charged = 0;
  RaceDetector *detector = new_race_detector(WAVES, 1, WORDS * sizeof(uint32_t));
  race_charge_growth(detector, add_to, &charged);
  for (unsigned wave = 0; wave < WAVES; wave++)
    race_check(detector, &(RaceAccess){.threads = {wave, 1}, .size = WORDS * sizeof(uint32_t)}, &(Race){0});
  CHECK(charged >= sizeof(uint64_t) * WAVES * WORDS);
  free_race_detector(detector);
}

static void test_registers(void) {
  CHECK_UNRESOLVED("more than 1048576 registers" OUR_LIMIT, .body = ".reg .b32 many<99999999>;");
  CHECK_UNRESOLVED("more than 1048576 registers" OUR_LIMIT, .body = ".reg .v4 .b128 many<536870912>;");
  CHECK_UNRESOLVED("more than 1048576 registers" OUR_LIMIT, ".func f() { .reg .b32 many<1048577>; }",
                   .body = "call f;");
}

static void test_parameters(void) {
  char *most = repeat(".func f(", ".param .b8 p%u, ", MAX_PARAMETERS - 1, ".param .b8 last) {}");
  CHECK_WORDS(1, 7, most, .body = "mov.u64 %rd0, f;" STORE_7);
  char *more = repeat(".func f(", ".param .b8 p%u, ", MAX_PARAMETERS, ".param .b8 last) {}");
  CHECK_UNRESOLVED("more than 8192 parameters" OUR_LIMIT, more, .body = "mov.u64 %rd0, f;");
  free(most);
  free(more);
}

// Each of `count` loops holds all the later ones.
static char *nested_loops(unsigned count) {
  char *headers = repeat("setp.eq.u32 %p0, 0, 1;", "l%u: @%%p0 bra done;", count, "");
  char *body = repeat(headers, "@%%p0 bra l%u;", count, "done:" STORE_7);
  free(headers);
  return body;
}

static void test_tangled_branches(void) {
  const char *message = "branches takes more than 16777216 steps" OUR_LIMIT;
  char *deep = nested_loops(100), *deeper = nested_loops(20000);
  CHECK_WORDS(1, 7, .body = deep);
  CHECK_UNRESOLVED(message, .body = deeper);
  char *opened = repeat("out:", "{ bra out;", 20000, ""), *scopes = repeat(opened, "}", 20000, "");
  CHECK_UNRESOLVED(message, .body = scopes);
  char *texts[] = {deep, deeper, opened, scopes};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
}

static void test_expression_depth(void) {
  char *ptx[2], *amd[2];
  for (unsigned past = 0; past < 2; past++) {
    ptx[past] = repeat("mov.u32 %r0, ", "~", MAX_EXPRESSION_DEPTH - 1 + past, "0;" STORE_R0);
    amd[past] = repeat("v_mov_b32 v2, ", "~", MAX_EXPRESSION_DEPTH - 1 + past, "0");
  }
  CHECK_WORDS(1, -1, .body = ptx[0]);
  CHECK_UNRESOLVED("more than 500 deep" OUR_LIMIT, .body = ptx[1]);
  CHECK_GIVES(-1, amd[0]);
  CHECK_STOPS(EXEC_UNRESOLVED, "more than 500 expressions deep" OUR_LIMIT, amd[1]);
  for (unsigned past = 0; past < 2; past++) {
    free(ptx[past]);
    free(amd[past]);
  }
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

#define DESCRIBE(field) "\n.amdhsa_kernel k\n.amdhsa_" field "\n.end_amdhsa_kernel"

static void test_amd_arguments(void) {
  CHECK_GIVES(7, "v_mov_b32 v2, 7" DESCRIBE("kernarg_size 1048576"));
  CHECK_STOPS(EXEC_UNRESOLVED, "1048576 bytes of arguments" OUR_LIMIT, DESCRIBE("kernarg_size 1048577"));
}

static void test_amd_hardware(void) {
  CHECK_GIVES(7, "v_mov_b32 v2, 7" DESCRIBE("group_segment_fixed_size 65536"));
  CHECK_STOPS(EXEC_UNRESOLVED, "LDS", DESCRIBE("group_segment_fixed_size 65537"));
  CHECK_GIVES(7, "v_mov_b32 v2, 7" DESCRIBE("private_segment_fixed_size 131072"));
  CHECK_STOPS(EXEC_UNRESOLVED, "scratch", DESCRIBE("private_segment_fixed_size 131073"));
}

static void test_thread_memory(void) {
  CHECK_WORDS(1, 7, .body = ".local .b8 x[524272];" STORE_7); // a frame starts a little way in
  CHECK_UNRESOLVED("more than 524288 bytes of local memory", .body = ".local .b8 x[524289];");
  CHECK_FAULT("stack overflow", ".func f() { .local .b8 y[32]; }", .body = ".local .b8 x[524272]; call f;");
  CHECK_WORDS(1, 7, .body = "alloca.u64 %rd0, 524272;" STORE_7);
  CHECK_FAULT("stack overflow", .body = "alloca.u64 %rd0, 524289;");
}

static void test_launches(void) {
  CHECK_WORDS(1, 7, .dynamic_shared_bytes = 232448, .body = STORE_7);
  CHECK_FAULT("invalid launch: 232449 bytes of shared memory", .dynamic_shared_bytes = 232449, .body = "");
  CHECK_WORDS(1, 0, .threads = 1024, .blocks = 16, .cluster = 16, .body = "");
  CHECK_FAULT("invalid launch: a block of (1025,1,1)", .threads = 1025, .body = "");
  CHECK_FAULT("invalid launch: a cluster of (17,1,1)", .blocks = 17, .cluster = 17, .body = "");
}

static void test_constants_and_kernel_parameters(void) {
  CHECK_WORDS(1, 0, ".const .b8 c[131072];", .body = "ld.const.u8 %r0, [c+131071];" STORE_R0);
  CHECK_UNRESOLVED("more than 131072 bytes of constant memory", ".const .b8 c[131073];", .body = "mov.u64 %rd0, c;");
  CHECK_WORDS(1, 7, ".entry e(.param .b8 p[32764]) {}", .body = "mov.u64 %rd0, e;" STORE_7);
  CHECK_UNRESOLVED("more than 32764 bytes of parameters", ".entry e(.param .b8 p[32765]) {}",
                   .body = "mov.u64 %rd0, e;");
}

static void test_heap(void) {
  const char *heap = ".extern .func (.param .b64 p) malloc(.param .b64 n);";
  const char *tail = "); setp.ne.u64 %p0, %rd0, 0; selp.u32 %r0, 1, 2, %p0;" STORE_R0;
  for (unsigned past = 0; past < 2; past++) {
    char *body = format_string("call (%%rd0), malloc, (%u%s", (8 << 20) - 1 + past, tail);
    CHECK_WORDS(1, 1 + past, heap, .threads = 1, .body = body);
    free(body);
  }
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
  cap(RLIMIT_AS, 512 << 20);
  test_working_memory();
  test_race_history_is_counted();
  test_registers();
  test_parameters();
  test_expression_depth();
  test_tangled_branches();
  test_call_depth();
  test_global_memory();
  test_amd_arguments();
  test_amd_hardware();
  test_thread_memory();
  test_launches();
  test_constants_and_kernel_parameters();
  test_heap();
  test_compressed_code();
  return finish_checks();
}
