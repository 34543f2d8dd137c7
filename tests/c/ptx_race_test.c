// Races on shared memory: each way to synchronise is accepted, and each is missed when it is taken out.
#include "tests/c/ptx_kernel.h"

#define SHARED ".shared .u32 s[128]; .shared .u32 flag;"
#define CHECK_RACE(...) CHECK_FAULT("race on shared memory", SHARED, __VA_ARGS__)

// Each thread writes its own word, and then reads that of thread t ^ distance.
#define WRITE_OWN "mov.u32 %r1, s; mad.lo.u32 %r2, %t, 4, %r1; st.shared.u32 [%r2], %t;"
#define READ_OTHER(distance) "xor.b32 %r3, %t, " #distance "; mad.lo.u32 %r3, %r3, 4, %r1; ld.shared.u32 %r0, [%r3];" STORE_R0

static void test_barriers(void) {
  CHECK_FAULT("nothing orders this read after the write at line 4 by block (0,0,0), thread (1,0,0) (ld.shared.u32 at "
              "PTX line 5, block (0,0,0), thread (0,0,0))",
              SHARED, .body = WRITE_OWN "\n" READ_OTHER(1));
  CHECK_WORDS(64, t, SHARED, .body = WRITE_OWN READ_OTHER(0), .threads = 64);
  CHECK_WORDS(70, t ^ 1, SHARED, .body = WRITE_OWN "bar.sync 0;" READ_OTHER(1), .threads = 70);
  CHECK_WORDS(64, t ^ 32, SHARED, .body = WRITE_OWN "bar.sync 0;" READ_OTHER(32), .threads = 64);
  CHECK_WORDS(64, t ^ 1, SHARED, .body = WRITE_OWN "bar.warp.sync -1;" READ_OTHER(1), .threads = 64);
  CHECK_RACE(.body = WRITE_OWN "bar.warp.sync -1;" READ_OTHER(32), .threads = 64);
  CHECK_RACE(.body = WRITE_OWN "shfl.sync.idx.b32 %r5, %t, 0, 31, -1;" READ_OTHER(1));
  CHECK_RACE(.body = WRITE_OWN "bar.sync 0;" READ_OTHER(32) "st.shared.u32 [%r2], 0;", .threads = 64);

#define SYNC_HALVES "and.b32 %r5, %t, 16; shl.b32 %r5, 0xffff, %r5; bar.warp.sync %r5;"
  CHECK_WORDS(32, t ^ 8, SHARED, .body = WRITE_OWN SYNC_HALVES READ_OTHER(8));
  CHECK_RACE(.body = WRITE_OWN SYNC_HALVES READ_OTHER(16));
#define SYNC_WARP_PAIRS "shr.u32 %r5, %t, 6; bar.sync %r5, 64;"
  CHECK_WORDS(128, t ^ 32, SHARED, .body = WRITE_OWN SYNC_WARP_PAIRS READ_OTHER(32), .threads = 128);
  CHECK_RACE(.body = WRITE_OWN SYNC_WARP_PAIRS READ_OTHER(64), .threads = 128);

#define FIRST_WARP_ARRIVES "setp.lt.u32 %p0, %t, 32; @%p0 bar.arrive 1, 64; @!%p0 bar.sync 1, 64;"
  CHECK_WORDS(64, t < 32 ? 0 : t ^ 32, SHARED, .body = WRITE_OWN FIRST_WARP_ARRIVES "@%p0 ret;" READ_OTHER(32),
              .threads = 64);
  CHECK_RACE(.body = WRITE_OWN FIRST_WARP_ARRIVES READ_OTHER(32), .threads = 64);
}

static void test_what_conflicts(void) {
  CHECK_RACE(.body = "st.shared.u32 [s], %t;");
  CHECK_WORDS(32, 7, SHARED, .body = "st.shared.u32 [s], 7; bar.sync 0; ld.shared.u32 %r0, [s];" STORE_R0);
  CHECK_WORDS(32, t, SHARED, .body = "add.u32 %r1, %t, s; st.shared.u8 [%r1], %t; ld.shared.u8 %r0, [%r1];" STORE_R0);
  CHECK_RACE(.body = "add.u32 %r1, %t, s; st.shared.u8 [%r1], %t; ld.shared.u16 %r0, [s];");
  CHECK_WORDS(32, 31, SHARED, .body = "atom.shared.exch.b32 %r0, [s], %t; ld.volatile.shared.u32 %r0, [s];" STORE_R0);
  CHECK_RACE(.body = "red.shared.add.u32 [s], 1; ld.shared.u32 %r0, [s];");
  CHECK_WORDS(64, 0, SHARED, .body = "ld.shared.u32 %r1, [s]; atom.shared.cas.b32 %r1, [s], %r1, %t;", .threads = 64);
  CHECK_RACE(.body = "st.shared.u32 [s], 0; atom.shared.cas.b32 %r1, [s], 0, 1;");
  CHECK_RACE(.body = "cvta.shared.u64 %rd0, s; st.u32 [%rd0], %t;");
  // The writer is ordered after the latest readers, but not after the first.
  CHECK_RACE(.body = "ld.shared.u32 %r0, [s]; setp.lt.u32 %p0, %t, 32; @%p0 ret; bar.sync 1, 64;"
                     "setp.eq.u32 %p0, %t, 64; @%p0 st.shared.u32 [s], 1;",
             .threads = 96);
}

// Thread 32 passes a word to thread 0, through a flag in global memory.
#define MESSAGE(signal, poll, then) \
  .threads = 64, \
  .body = "setp.eq.u32 %p0, %t, 0; @%p0 bra wait; setp.ne.u32 %p0, %t, 32; @%p0 ret; st.shared.u32 [s], 9;" signal \
          " [%out+4], 1; ret; wait:" poll " %r1, [%out+4]; setp.eq.u32 %p0, %r1, 0; @%p0 bra wait;" then \
          "ld.shared.u32 %r0, [s];" STORE_R0

static void test_flags(void) {
  CHECK_WORDS(1, 9, SHARED, MESSAGE("st.release.cta.u32", "ld.acquire.cta.u32", ""));
  CHECK_WORDS(1, 9, SHARED, MESSAGE("red.release.cta.add.u32", "ld.relaxed.cta.u32", "fence.acq_rel.cta;"));
  CHECK_WORDS(1, 9, SHARED, MESSAGE("membar.cta; st.volatile.u32", "ld.volatile.u32", "membar.cta;"));
  CHECK_RACE(MESSAGE("st.relaxed.cta.u32", "ld.acquire.cta.u32", ""));
  CHECK_RACE(MESSAGE("st.release.cta.u32", "ld.relaxed.cta.u32", ""));
  CHECK_RACE(MESSAGE("membar.cta; st.shared.u32 [s], 8; st.volatile.u32", "ld.volatile.u32", "membar.cta;"));

  // One lane acquires on behalf of its warp.
  CHECK_WORDS(
      32, 9, SHARED, .threads = 64,
      .body =
          "setp.eq.u32 %p0, %t, 32; @%p0 st.shared.u32 [s], 9; @%p0 st.release.cta.u32 [%out+400], 1;"
          "setp.ge.u32 %p0, %t, 32; @%p0 ret; setp.eq.u32 %p1, %t, 0; wait: @%p1 ld.acquire.cta.u32 %r1, [%out+400];"
          "shfl.sync.idx.b32 %r1, %r1, 0, 31, -1; setp.eq.u32 %p0, %r1, 0; @%p0 bra wait; ld.shared.u32 %r0, "
          "[s];" STORE_R0);

#define COUNT_UNDER_LOCK(acquire, release) \
  .threads = 64, \
  .body = "st.shared.u32 [flag], 0; st.shared.u32 [s], 0; bar.sync 0; spin: atom" acquire ".shared.cas.b32 %r1, [flag], 0, 1;" \
          "setp.ne.u32 %p0, %r1, 0; @%p0 bra spin; ld.shared.u32 %r0, [s]; add.u32 %r0, %r0, 1; st.shared.u32 [s], %r0;" \
          "atom" release ".shared.exch.b32 %r1, [flag], 0; bar.sync 0; ld.shared.u32 %r0, [s];" STORE_R0
  CHECK_WORDS(64, 64, SHARED, COUNT_UNDER_LOCK(".acquire", ".release"));
  CHECK_RACE(COUNT_UNDER_LOCK("", ".release"));
}

static void test_clusters(void) {
#define SWAP_BETWEEN_BLOCKS(arrive) \
  .blocks = 2, .cluster = 2, \
  .body = WRITE_OWN arrive "barrier.cluster.wait; mov.u32 %r5, %cluster_ctarank; xor.b32 %r5, %r5, 1;" \
          "mapa.shared::cluster.u32 %r2, %r2, %r5; ld.shared::cluster.u32 %r0, [%r2];" STORE_R0 \
          "barrier.cluster.arrive; barrier.cluster.wait;"
  CHECK_WORDS(32, t, SHARED, SWAP_BETWEEN_BLOCKS("barrier.cluster.arrive;"));
  CHECK_WORDS(32, t, SHARED, SWAP_BETWEEN_BLOCKS("fence.acq_rel.cluster; barrier.cluster.arrive.relaxed;"));
  CHECK_RACE(SWAP_BETWEEN_BLOCKS("barrier.cluster.arrive.relaxed;"));
}

static void test_the_fence_for_mbarriers(void) {
#define INIT_FENCE "fence.mbarrier_init.release.cluster;"
#define ARRIVE_AT_OTHER_BLOCK(fence) \
  .declarations = ".shared .align 8 .b64 bar;", .threads = 1, .blocks = 2, .cluster = 2, \
  .body = fence "barrier.cluster.arrive.relaxed; barrier.cluster.wait; mov.u32 %r5, %cluster_ctarank;" \
          "xor.b32 %r5, %r5, 1; mov.u32 %r2, bar; mapa.shared::cluster.u32 %r2, %r2, %r5;" \
          "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r2]; barrier.cluster.arrive; barrier.cluster.wait;"
#define INIT "mbarrier.init.shared.b64 [bar], 1;"
  CHECK_WORDS(1, 0, ARRIVE_AT_OTHER_BLOCK(INIT INIT_FENCE));
  CHECK_FAULT("race on shared memory", ARRIVE_AT_OTHER_BLOCK(INIT));
  CHECK_FAULT("race on shared memory", ARRIVE_AT_OTHER_BLOCK(INIT_FENCE INIT));
  CHECK_RACE(SWAP_BETWEEN_BLOCKS(INIT_FENCE "barrier.cluster.arrive.relaxed;"));
}

int main(void) {
  test_barriers();
  test_what_conflicts();
  test_flags();
  test_clusters();
  test_the_fence_for_mbarriers();
  return finish_checks();
}
