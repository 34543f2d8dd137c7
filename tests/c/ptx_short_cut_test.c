// The executor's short cuts give the same results, and find the same faults, as the long way would.
#include "executor/common/memory.h"
#include "tests/c/ptx_kernel.h"

#define POISON ((uint32_t)UNINITIALIZED_BITS)
#define IF_ODD "and.b32 %r9, %t, 1; setp.ne.u32 %p0, %r9, 0; @%p0 "
// %rd0 = %out + %t * step
#define SPACED(step) "mad.wide.s32 %rd0, %t, " #step ", %out;"

static void test_evenly_spaced_accesses(void) {
  CHECK_WORDS(32, 0, .body = "ld.global.u32 %r0, [%mine+896];" STORE_R0);
  CHECK_FAULT("read of 4 bytes at offset 1024", .body = "ld.global.u32 %r0, [%mine+900];");
  CHECK_FAULT("write of 4 bytes at offset 1024", .body = "st.global.u32 [%mine+900], 0;");
  CHECK_FAULT("out-of-bounds read of 4 bytes", .body = "ld.u32 %r0, [%mine+-4];");
  CHECK_FAULT("out-of-bounds read of 4 bytes", .body = SPACED(-4) "ld.u32 %r0, [%rd0+120];");
  CHECK_FAULT("read of 8 bytes at offset 1024", .body = SPACED(64) "ld.v2.u32 {%r0, %r1}, [%rd0];");
  CHECK_FAULT("misaligned read of 4 bytes at offset 6", .body = SPACED(6) "ld.u32 %r0, [%rd0];");
  CHECK_FAULT("misaligned write of 4 bytes at offset 2", .body = SPACED(2) "st.u32 [%rd0], 0;");
  CHECK_FAULT("of the thread's stack", .body = ".local .u32 x[31]; mad.lo.u32 %r1, %t, 4, x; ld.local.u32 %r0, [%r1];");
  CHECK_WORDS(1, 31, .body = "st.global.u32 [%out], %t;");
  CHECK_WORDS(32, t % 2 ? (int8_t)(t * 8) : 7,
              .body = ".local .u8 x; shl.b32 %r1, %t, 3; st.local.u8 [x], %r1; mov.u32 %r0, 7;" IF_ODD
                      "ld.local.s8 %r0, [x];" STORE_R0);
  // Only the last lane breaks the pattern.
  CHECK_WORDS(32, t % 31,
              .body = "st.global.u32 [%mine+128], %t; rem.u32 %r1, %t, 31; mad.wide.u32 %rd0, %r1, 4, %out;"
                      "ld.u32 %r0, [%rd0+128];" STORE_R0);
}

static void test_scattered_loads(void) {
  CHECK_WORDS(32, t % 2 ? 9 : 0, ".global .u32 other = 9;",
              .body = "mov.u64 %rd0, %mine;" IF_ODD "mov.u64 %rd0, other; ld.global.u32 %rd0, [%rd0];"
                      "cvt.u32.u64 %r0, %rd0;" STORE_R0);
  CHECK_FAULT("read of 4 bytes at offset 1024", .body = IF_ODD "ld.global.u32 %r0, [%mine+900];");
  CHECK_FAULT("misaligned read of 4 bytes at offset 2", .body = SPACED(2) IF_ODD "ld.global.u32 %r0, [%rd0];");
}

// Leaves other values in the rows that temporaries share.
#define CHURN "add.u32 %r5, %t, 1; add.u32 %r6, %r5, %r5; add.u32 %r7, %r6, %r5;"

static void test_temporaries(void) {
  CHECK_WORDS(32, POISON + 1, .body = CHURN "add.u32 %r0, %r0, 1;" STORE_R0);
  CHECK_WORDS(32, t % 2 ? 1 : POISON, .body = CHURN IF_ODD "mov.u32 %r0, 1;" STORE_R0);
  CHECK_WORDS(32, t % 2 ? POISON : 1, .body = CHURN IF_ODD "bra join; mov.u32 %r0, 1; join:" STORE_R0);
  CHECK_WORDS(32, 3 * (t + 1), .body = CHURN "st.global.u32 [%mine], %r7;");
  CHECK_WORDS(32, t + 1, ".func (.reg .b32 r) f(.reg .b32 n) { add.u32 r, n, 1; ret; }",
              .body = "call (%r0), f, (%t);" STORE_R0);
  // What piles up in the inactive lanes of temporaries is no progress.
  CHECK_FAULT("deadlock", .body =
                              IF_ODD "exit; spin: ld.global.u32 %r0, [%mine]; add.u32 %r1, %r0, 1;"
                                     "add.u32 %r2, %r1, 1; setp.ne.u32 %p1, %r2, 0; nanosleep.u32 1; @%p1 bra spin;");
}

static void test_shifts_by_literals(void) {
  CHECK_WORDS(32, (int32_t)(t << 27) >> 31, .body = "shl.b32 %r1, %t, 27; shr.s32 %r0, %r1, 31;" STORE_R0);
  CHECK_WORDS(32, t << 30 >> 1, .body = "shl.b32 %r1, %t, 30; shr.u32 %r0, %r1, 1;" STORE_R0);
  CHECK_WORDS(32, 0, .body = "shl.b32 %r0, %t, 64;" STORE_R0);
  CHECK_WORDS(32, ~0U, .body = "not.b32 %r1, %t; shr.s32 %r0, %r1, 32;" STORE_R0);
}

int main(void) {
  test_evenly_spaced_accesses();
  test_scattered_loads();
  test_temporaries();
  test_shifts_by_literals();
  return finish_checks();
}
