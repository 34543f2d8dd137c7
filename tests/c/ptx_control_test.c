// Divergence, calls, barriers and forward progress: programs that must run, and the faults of those that must not.
#include "tests/c/ptx_kernel.h"

#define IF_ODD "and.b32 %r9, %t, 1; setp.ne.u32 %p0, %r9, 0; @%p0 "

static void test_reconvergence(void) {
  // The join comes first in the text.
  CHECK_WORDS(32, ~0U,
              .body = IF_ODD "bra odd; bra even; join: activemask.b32 %r0;" STORE_R0 "ret;"
                             "odd: bra join; even: bra join;");
  // A loop with a different count in each lane and two ways out, whose exit comes before its body.
  CHECK_WORDS(32, ~0U,
              .body = "mov.u32 %r1, 0; bra loop; done: activemask.b32 %r0;" STORE_R0 "ret;"
                      "loop: add.u32 %r1, %r1, 1;" IF_ODD "bra odd; setp.gt.u32 %p1, %r1, %t; @%p1 bra done;"
                      "bra loop; odd: setp.le.u32 %p1, %r1, %t; @%p1 bra loop; bra done;");
  CHECK_WORDS(32, ~0U, ".func f() { ret; }", .body = IF_ODD "call f; activemask.b32 %r0;" STORE_R0);
  CHECK_WORDS(32, t % 3 + 10,
              .body = "rem.u32 %r1, %t, 3; list: .branchtargets a, b, c; brx.idx %r1, list; a: mov.u32 %r0, 10; bra z;"
                      "b: mov.u32 %r0, 11; bra z; c: mov.u32 %r0, 12; z:" STORE_R0);
  CHECK_FAULT("branch to target 1 of 1", .body = "list: .branchtargets a; brx.idx %t, list; a:");
}

static void test_calls(void) {
  const char *sum =
      ".func (.param .b32 r) sum(.param .b32 n) { .reg .b32 a, b; .reg .pred p; .local .u32 saved;"
      "ld.param.b32 a, [n]; st.param.b32 [r], 0; setp.eq.u32 p, a, 0; @p ret; st.local.u32 [saved], a;"
      "{ .param .b32 x, y; sub.u32 a, a, 1; st.param.b32 [x], a; call (y), sum, (x); ld.param.b32 b, [y]; }"
      "ld.local.u32 a, [saved]; add.u32 a, a, b; st.param.b32 [r], a; ret; }"
      ".func (.param .b32 r) other(.param .b32 n); .alias other, sum;"
      ".func (.reg .b32 r) twice(.reg .b32 n) { add.u32 r, n, n; ret; }";
#define CALL(target) ".param .b32 x, y; st.param.b32 [x], %t; call (y), " target "; ld.param.b32 %r0, [y];" STORE_R0
  CHECK_WORDS(64, t * (t + 1) / 2, sum, .body = CALL("sum, (x)"), .threads = 64);
  CHECK_WORDS(32, t * (t + 1) / 2, sum, .body = CALL("other, (x)"));
  CHECK_WORDS(32, t % 2 ? 2 * t : t * (t + 1) / 2, sum,
              .body = "mov.u64 %rd0, sum;" IF_ODD "mov.u64 %rd0, twice;"
                      "shape: .callprototype (.param .b32 _) _ (.param .b32 _);" CALL("%rd0, (x), shape"));
  CHECK_FAULT("which is no function", .body = "shape: .callprototype _ (); call %out, (), shape;");
  CHECK_FAULT("does not match the signature of sum", sum,
              .body = "mov.u64 %rd0, sum; shape: .callprototype _ (); call %rd0, (), shape;");
  CHECK_FAULT("stack overflow", ".func f() { .local .b8 x[1024]; call f; }", .body = "call f;");
}

static void test_collectives(void) {
  CHECK_WORDS(32, t ^ 1,
              .body = IF_ODD "bra odd; shfl.sync.bfly.b32 %r0, %t, 1, 31, -1; bra z;"
                             "odd: shfl.sync.bfly.b32 %r1, %t, 1, 31, -1; mov.u32 %r0, %r1; z:" STORE_R0);
  CHECK_WORDS(32, t % 2 ? 0 : 240, .body = IF_ODD "bra late; redux.sync.add.u32 %r0, %t, -1;" STORE_R0 "late: ret;");
  CHECK_FAULT("lane 4 is not in its own member mask", .body = "bar.warp.sync 15;");
  CHECK_FAULT("deadlock", .body = IF_ODD "bra odd; bar.warp.sync -1; ret; odd: vote.sync.any.pred %p1, %p0, -1;");
}

#define TRANSPOSE "movmatrix.sync.aligned.m8n8.trans.b16 %r0, %t;"

static void test_aligned(void) {
  CHECK_FAULT("part of a warp", .body = IF_ODD "bra skip;" TRANSPOSE "skip:");
  CHECK_FAULT("part of a warp", .body = IF_ODD TRANSPOSE "bar.sync 0;");
  CHECK_FAULT("part of a warp", .body = TRANSPOSE, .threads = 16);
  CHECK_FAULT("part of a warp", .body = IF_ODD "bra odd; bar.sync 0; ret; odd: bar.sync 0;");
  // Odd lanes loop for longer than a turn, so the others get there first.
  CHECK_WORDS(32, 1,
              .body = "mov.u32 %r1, 70000; loop: sub.u32 %r1, %r1, 1;" IF_ODD "setp.ne.u32 %p0, %r1, 0;"
                      "@%p0 bra loop;" TRANSPOSE "mov.u32 %r0, 1;" STORE_R0);
}

static void test_barriers(void) {
  CHECK_WORDS(70, 35,
              .body = IF_ODD "bra odd; barrier.red.popc.u32 %r0, 1, %p0; bra z;"
                             "odd: barrier.red.popc.u32 %r0, 1, %p0; z:" STORE_R0,
              .threads = 70);
  CHECK_WORDS(40, 40, .body = "setp.lt.u32 %p0, %t, 40; @!%p0 exit; bar.red.popc.u32 %r0, 0, %p0;" STORE_R0,
              .threads = 128);
  CHECK_FAULT("deadlock", .body = "shr.u32 %r0, %t, 5; bar.sync %r0;", .threads = 64);
  CHECK_FAULT("deadlock", .body = "bar.sync 0, 64;");
  CHECK_FAULT("disagree", .body = IF_ODD "bra odd; barrier.sync 2; ret; odd: barrier.sync 2, 32;");
  CHECK_FAULT("no barrier 16", .body = "bar.sync 16;");
  CHECK_FAULT("deadlock", .body = "barrier.cluster.wait;", .blocks = 2, .cluster = 2);
}

static void test_progress(void) {
  CHECK_WORDS(1, 128,
              .body = "spin: atom.global.cas.b32 %r1, [%out+4], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra spin;"
                      "ld.volatile.global.u32 %r0, [%out]; add.u32 %r0, %r0, 1; st.volatile.global.u32 [%out], %r0;"
                      "atom.global.exch.b32 %r1, [%out+4], 0;",
              .threads = 64, .blocks = 2);
  CHECK_WORDS(1, 20 * 32,
              .body = "red.global.add.u32 [%out], 1; spin: ld.acquire.gpu.u32 %r0, [%out];"
                      "setp.lt.u32 %p0, %r0, 640; @%p0 bra spin;",
              .blocks = 20);
  // This loop falls through to its header, so none of its branches goes to a lower rank.
  CHECK_WORDS(1, 64, .threads = 64,
              .body = "red.global.add.u32 [%out], 1; bra test; pause: nanosleep.u32 9; "
                      "test: ld.volatile.u32 %r0, [%out]; setp.lt.u32 %p0, %r0, 64; @%p0 bra pause;");
  CHECK_FAULT("deadlock",
              .body = "spin: nanosleep.u32 9; ld.volatile.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;");
  CHECK_WORDS(1, 50000,
              .body = "mov.u32 %r0, 0; poll: ld.volatile.u32 %r1, [%out]; add.u32 %r0, %r0, 1;"
                      "setp.lt.u32 %p0, %r0, 50000; @%p0 bra poll;" STORE_R0);
}

static void test_traps_and_launches(void) {
  CHECK_FAULT("trap (trap at PTX line 5, block (1,0,0), thread (37,0,0))",
              .body = "mov.u32 %r0, %ctaid.x; mul.lo.u32 %r0, %r0, %t; setp.eq.u32 %p0, %r0, 37;\n@%p0 trap;",
              .threads = 64, .blocks = 2);
  CHECK_FAULT("assertion failed at hi:7: hi",
              ".global .b8 s[3] = {104, 105}; .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, "
              ".param .b64 d, .param .b64 e);",
              .body = "cvta.global.u64 %rd0, s; call __assertfail, (%rd0, %rd0, 7, %rd0, 1);");
  CHECK_FAULT("exceeds .maxntid", .attributes = ".maxntid 16, 1, 1 .minnctapersm 2", .body = "");
  CHECK_FAULT("a cluster of (2,1,1)", .attributes = ".explicitcluster .reqnctapercluster 2", .body = "", .blocks = 3);
  CHECK_FAULT("bytes of shared memory", .body = "", .dynamic_shared_bytes = 1 << 20);
}

int main(void) {
  test_reconvergence();
  test_calls();
  test_collectives();
  test_aligned();
  test_barriers();
  test_progress();
  test_traps_and_launches();
  return finish_checks();
}
