// The executor must notice each way of getting an asynchronous operation wrong. The suite's cases show that it
// computes the right thing when they are used well.
#include "tests/c/ptx_kernel.h"

#define TILE ".shared .align 1024 .b8 tile[4096]; .shared .align 8 .b64 bar;"
#define KERNEL(...) .declarations = TILE, .threads = 1, __VA_ARGS__
#define POISON 0x5d5d5d5d

#define SEED "st.global.u32 [%out+16], 7; "
#define READ_TILE "ld.shared.u32 %r0, [tile];" STORE_R0
#define COPY SEED "cp.async.ca.shared.global [tile], [%out+16], 4; "
#define COMMIT "cp.async.commit_group; "

static void test_copy_groups(void) {
  CHECK_WORDS(1, 7, KERNEL(.body = COPY COMMIT "cp.async.wait_group 0; " READ_TILE));
  CHECK_WORDS(1, POISON, KERNEL(.body = COPY COMMIT READ_TILE));
  CHECK_WORDS(1, POISON, KERNEL(.body = COPY "cp.async.wait_group 0; " READ_TILE));
  CHECK_WORDS(1, POISON, KERNEL(.body = COPY COMMIT "cp.async.wait_group 1; " READ_TILE));
  CHECK_FAULT("race on shared memory", .declarations = TILE, .threads = 64,
              .body = "setp.eq.u32 %p0, %t, 0; @%p0 cp.async.ca.shared.global [tile], [%out], 4; bar.sync 0; "
                      "cp.async.wait_all; " READ_TILE);
}

#define INIT(count) "mbarrier.init.shared.b64 [bar], " #count "; "
#define ARRIVE "mbarrier.arrive.shared.b64 _, [bar]; "
#define EXPECT(bytes) "mbarrier.arrive.expect_tx.shared.b64 _, [bar], " #bytes "; "
#define TEST "mbarrier.test_wait.parity.shared.b64 %p0, [bar], 0; "
#define WAIT "again: " TEST "@!%p0 bra again; "
#define LOAD SEED "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%out+16], 16, [bar]; "

static void test_mbarriers(void) {
  CHECK_WORDS(1, 7, KERNEL(.body = INIT(1) EXPECT(16) LOAD WAIT READ_TILE));
  CHECK_WORDS(1, POISON, KERNEL(.body = INIT(1) EXPECT(16) LOAD READ_TILE));
  CHECK_WORDS(1, POISON, KERNEL(.body = INIT(1) ARRIVE LOAD WAIT READ_TILE));
  CHECK_FAULT("deadlock", KERNEL(.body = INIT(1) EXPECT(32) LOAD WAIT));
  CHECK_FAULT("no valid mbarrier", KERNEL(.body = ARRIVE));
  CHECK_FAULT("no valid mbarrier", KERNEL(.body = INIT(1) "mbarrier.inval.shared.b64 [bar]; " ARRIVE));
  CHECK_FAULT("more arrivals", KERNEL(.body = INIT(1) EXPECT(16) ARRIVE));
  CHECK_FAULT(".noComplete completed", KERNEL(.body = INIT(1) "mbarrier.arrive.noComplete.shared.b64 _, [bar], 1;"));
}

#define WRITE_TILE(value) "st.shared.u32 [tile], " #value "; "
#define PROXY_FENCE "fence.proxy.async; "
#define STORE "cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 16; cp.async.bulk.commit_group; "
#define WAIT_FOR_READS "cp.async.bulk.wait_group.read 0; "

static void test_bulk_stores(void) {
  CHECK_WORDS(1, 7, KERNEL(.body = WRITE_TILE(7) PROXY_FENCE STORE WAIT_FOR_READS WRITE_TILE(8)));
  CHECK_WORDS(1, 8, KERNEL(.body = WRITE_TILE(7) PROXY_FENCE STORE WRITE_TILE(8) WAIT_FOR_READS));
  CHECK_FAULT("no fence.proxy.async", KERNEL(.body = WRITE_TILE(7) STORE WAIT_FOR_READS));
  CHECK_FAULT("the block exited", KERNEL(.body = WRITE_TILE(7) PROXY_FENCE STORE));
  CHECK_FAULT("no tensor map",
              KERNEL(.body = "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%out, {0}], [tile];"));
}

// The descriptor points at `tile`, with both of its offsets zero.
#define WARPGROUP(text) .declarations = TILE, .threads = 128, .body = "mov.u64 %rd0, tile; shr.u64 %rd0, %rd0, 4; " text
#define FENCE "wgmma.fence.sync.aligned; "
#define MULTIPLY "wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.u8 {%r0, %r1, %r2, %r3}, %rd0, %rd0, 0; "
#define MULTIPLY_BITS "wgmma.mma_async.sync.aligned.m64n8k256.s32.b1.b1.and.popc {%r0, %r1, %r2, %r3}, %rd0, %rd0, 1; "
#define COMMIT_PRODUCT "wgmma.commit_group.sync.aligned; "
#define WAIT_FOR_PRODUCT "wgmma.wait_group.sync.aligned 0; "
#define OVERWRITE "bar.sync 0; setp.eq.u32 %p0, %t, 0; @%p0 " WRITE_TILE(7) "bar.sync 0; "

static void test_wgmma(void) {
  CHECK_WORDS(128, 32 * 0x5d * 0x5d, WARPGROUP(FENCE MULTIPLY COMMIT_PRODUCT WAIT_FOR_PRODUCT STORE_R0));
  CHECK_FAULT("before the first", WARPGROUP(MULTIPLY COMMIT_PRODUCT WAIT_FOR_PRODUCT));
  CHECK_FAULT("between two shapes", WARPGROUP(FENCE MULTIPLY MULTIPLY_BITS COMMIT_PRODUCT WAIT_FOR_PRODUCT));
  CHECK_FAULT("no wgmma.wait_group covers", WARPGROUP(FENCE MULTIPLY WAIT_FOR_PRODUCT));
  CHECK_FAULT("no wgmma.wait_group covers", WARPGROUP(FENCE MULTIPLY COMMIT_PRODUCT));
  CHECK_FAULT("uses an accumulator", WARPGROUP(FENCE MULTIPLY COMMIT_PRODUCT STORE_R0 WAIT_FOR_PRODUCT));
  CHECK_FAULT("changed before", WARPGROUP(FENCE MULTIPLY COMMIT_PRODUCT OVERWRITE WAIT_FOR_PRODUCT));
  CHECK_FAULT("whole warpgroup", .threads = 64, .body = FENCE);
}

int main(void) {
  test_copy_groups();
  test_mbarriers();
  test_bulk_stores();
  test_wgmma();
  return finish_checks();
}
