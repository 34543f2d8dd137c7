// PTX that ptxas assembles and the manual leaves undefined. What an H100 gets wrong must not give the result that was
// meant, and what it runs without harm must run.
#include "executor/ptx/async/async.h"
#include "tests/c/ptx_kernel.h"

#define TAKES(alignment) \
  ".func f(.param .b32 x, .param .align " #alignment " .b8 y[16]) { ret; }"
#define PASSES(alignment) \
  "mov.u64 %rd0, f; { .param .b32 x; .param .align " #alignment " .b8 y[16]; " \
  "shape: .callprototype _ (.param .b32 _, .param .align " #alignment " .b8 _[16]); call %rd0, (x, y), shape; }"

static void test_calls(void) {
  CHECK_WORDS(1, 0, .declarations = TAKES(8), .body = PASSES(8));
  CHECK_WORDS(1, 0, .declarations = TAKES(4), .body = PASSES(1));
  CHECK_FAULT("does not match the signature", .declarations = TAKES(8), .body = PASSES(4));
  CHECK_FAULT("does not match the signature", .declarations = TAKES(8), .body = PASSES(16));
  CHECK_WORDS(32, 0x5d5d5d5d >> t & 1, .declarations = ".func f() { ret; }",
              .body = "add.cc.u32 %r1, -1, 1; call f; addc.u32 %r0, 0, 0;" STORE_R0);
}

#define LOAD_NC(address) " ld.global.nc.u32 %r0, [" address "];"
#define SCATTER "xor.b32 %r1, %t, 5; mad.wide.u32 %rd0, %r1, 4, %out; "

static void test_noncoherent_loads(void) {
  CHECK_WORDS(32, 1, .body = LOAD_NC("%mine") "add.u32 %r0, %r0, 1;" STORE_R0);
  CHECK_WORDS(32, 0, .body = "st.global.u32 [%mine+128], 1;" LOAD_NC("%mine") STORE_R0);
  CHECK_WORDS(1, 0, .body = "mad.wide.u32 %rd0, %t, 8, %out; st.global.u32 [%rd0+4], 1;" LOAD_NC("%rd0"));
  CHECK_FAULT("non-coherent read", .body = "st.global.u32 [%mine], 1;" LOAD_NC("%mine"));
  CHECK_FAULT("thread (26,0,0)", .body = SCATTER "st.u8 [%out+127], 1;" LOAD_NC("%rd0"));
  CHECK_FAULT("non-coherent read", .body = SCATTER "red.add.u32 [%rd0], 1;" LOAD_NC("%out"));
}

#define LOCAL(alignment) ".local .align " #alignment " .b8 depot[16]; "
#define READS_OWN_PARAMETER(space) \
  .declarations = ".func f(.param .align 4 .b8 y[4]) { .reg .b64 %a; mov.u64 %a, y; cvta." space ".u64 %a, %a; ld.u32 %a, [%a]; ret; }", \
  .body = "{ .param .align 4 .b8 y[4]; call f, (y); }"

static void test_local_addresses(void) {
  CHECK_FAULT("out-of-bounds", .body = LOCAL(4) "cvta.local.u64 %rd0, depot; st.local.u32 [%rd0], 1;");
  CHECK_WORDS(1, 0, .body = LOCAL(16) "st.local.v2.u64 [depot], {1, 2};");
  CHECK_FAULT("misaligned", .body = LOCAL(8) "st.local.v2.u64 [depot], {1, 2};");
  CHECK_WORDS(1, 0, READS_OWN_PARAMETER("local"));
  CHECK_FAULT("out-of-bounds", READS_OWN_PARAMETER("param"));
}

#define SHARED .declarations = ".shared .align 128 .b8 tile[256]; .shared .align 8 .b64 bar;"

static void test_barriers_and_atomics(void) {
  CHECK_FAULT("only some of the warps", .threads = 64,
              .body = "setp.lt.u32 %p0, %t, 32; @%p0 bar.red.popc.u32 %r0, 1, 64, %p0; @!%p0 bar.sync 1, 64;");
  CHECK_FAULT("deadlock", .threads = 64, .body = "setp.ge.u32 %p0, %t, 32; @%p0 exit; bar.sync 1, 64;");
  CHECK_FAULT("a vector in shared memory", SHARED,
              .body = "cvta.shared.u64 %rd0, tile; atom.add.v2.f32 {%r0, %r1}, [%rd0], {%t, %t};");
}

#define CLUSTER_SYNC "barrier.cluster.arrive; barrier.cluster.wait; "
#define ON_REMOTE_MBARRIER(text) \
  SHARED, .threads = 1, .blocks = 2, .cluster = 2, \
  .body = "mbarrier.init.shared.b64 [bar], 9; " CLUSTER_SYNC "cvta.shared.u64 %rd0, bar; mapa.u64 %rd0, %rd0, 1; " text CLUSTER_SYNC

static void test_remote_mbarriers(void) {
  CHECK_WORDS(1, 0, ON_REMOTE_MBARRIER("mbarrier.arrive.b64 _, [%rd0]; mbarrier.expect_tx.b64 [%rd0], 4; "));
  CHECK_FAULT("own block", ON_REMOTE_MBARRIER("mbarrier.arrive.b64 %rd1, [%rd0]; "));
  CHECK_FAULT("own block", ON_REMOTE_MBARRIER("mbarrier.test_wait.parity.b64 %p0, [%rd0], 0; "));
  CHECK_FAULT("own block", ON_REMOTE_MBARRIER("mbarrier.inval.b64 [%rd0]; "));
}

#define TO_OWN_BLOCK(text) SHARED, .threads = 1, .body = "mbarrier.init.shared.b64 [bar], 1; " text
#define ASYNC_STORE "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [tile], %t, [bar];"
#define SHARED_COPY "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [tile], [tile+64], 16, [bar];"

static void test_asynchronous_copies(void) {
  CHECK_WORDS(1, 0, .cluster = 1, TO_OWN_BLOCK(ASYNC_STORE SHARED_COPY));
  CHECK_FAULT("a launch with clusters", TO_OWN_BLOCK(ASYNC_STORE));
  CHECK_FAULT("a launch with clusters", TO_OWN_BLOCK(SHARED_COPY));
  CHECK_WORDS(1, 0, .body = "cp.async.bulk.prefetch.L2.global [%out], 8192;");
  CHECK_FAULT("misaligned prefetch", .body = "cp.async.bulk.prefetch.L2.global [%out+4], 16;");
  CHECK_WORDS(
      1, 7, SHARED, .threads = 1,
      .body = "st.global.v2.u32 [%out+16], {7, 8}; cp.async.ca.shared.global [tile], [%out+16], 4; "
              "cp.async.ca.shared.global [tile], [%out+20], 4; cp.async.wait_all; ld.shared.u32 %r0, [tile];" STORE_R0);
}

// The tensor is four floats of the output.
static void check_tensor_reduction(const char *operation, ExecStatus expected) {
  uint32_t words[TENSOR_MAP_BYTES / 4];
  encode_ptx_tensor_map(&(TensorMap){.sizes = {4}, .box = {4}, .steps = {1}, .rank = 1, .type = MAPPED_f32}, words);
  char *declarations =
      format_string(".shared .align 128 .b8 tile[16]; .global .align 128 .b32 map[32] = {%u", words[0]);
  for (size_t i = 1; i < COUNT_OF(words); i++) {
    char *longer = format_string("%s, %u%s", declarations, words[i], i + 1 < COUNT_OF(words) ? "" : "};");
    free(declarations);
    declarations = longer;
  }
  char *body = format_string("tensormap.replace.tile.global_address.b1024.b64 [map], %%out; "
                             "cp.reduce.async.bulk.tensor.1d.global.shared::cta.%s.bulk_group [map, {0}], [tile]; "
                             "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;",
                             operation);
  CHECK_EQUAL(run_test_kernel(&(TestKernel){.declarations = declarations, .body = body, .threads = 1}).status,
              expected);
  free(declarations);
  free(body);
}

int main(void) {
  test_calls();
  test_noncoherent_loads();
  test_local_addresses();
  test_barriers_and_atomics();
  test_remote_mbarriers();
  test_asynchronous_copies();
  check_tensor_reduction("add", EXEC_OK);
  check_tensor_reduction("min", EXEC_UNRESOLVED);
  return finish_checks();
}
