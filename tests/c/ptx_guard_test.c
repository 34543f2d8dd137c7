// Each way in which PTX gives an address, a size or an index, aimed at the executor's own memory. These mean most
// under AddressSanitizer.
#include "tests/c/ptx_kernel.h"
#include "tests/c/repeat.h"

#define TILE ".shared .align 1024 .b8 tile[4096]; .shared .align 8 .b64 bar; "
#define HEAP ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p); "
#define PRINTF ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); "
#define ASSERT ".extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n, .param .b64 s); "
#define KERNEL(...) .declarations = TILE HEAP PRINTF ASSERT ".const .b32 c;", .threads = 1, __VA_ARGS__
#define INIT "mbarrier.init.shared.b64 [bar], 1; "
#define BULK_LOAD "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "

static void test_a_host_address_leads_nowhere(void) {
  static const char *const uses[] = {
      "ld.u32 %r0, [%rd0];",
      "st.u32 [%rd0], 0;",
      "st.global.u32 [%rd0], 0;",
      "st.local.u32 [%rd0], 0;",
      "st.shared.u32 [%rd0], 0;",
      "st.shared::cluster.u32 [%rd0], 0;",
      "st.param.u32 [%rd0], 0;",
      "ld.const.u32 %r0, [%rd0];",
      "atom.exch.b32 %r0, [%rd0], 0;",
      "discard.L2 [%rd0], 128;",
      "cp.async.ca.shared.global [tile], [%rd0], 4;",
      (INIT BULK_LOAD "[tile], [%rd0], 16, [bar];"),
      "cp.async.bulk.global.shared::cta.bulk_group [%rd0], [tile], 16;",
      "cp.async.bulk.prefetch.tensor.1d.L2.global [%rd0, {0}];",
      "tensormap.replace.tile.rank.global.b1024.b32 [%rd0], 1;",
      "mbarrier.init.b64 [%rd0], 1;",
      "call (%r0), vprintf, (%rd0, 0);",
      "call __assertfail, (%rd0, %rd0, 0, 0, 1);",
      "call free, (%rd0);",
      "call %rd0, (), prototype;",
      "stackrestore.u64 %rd0;",
      "cvt.u32.u64 %r0, %rd0; or.b32 %r0, %r0, 1; list: .branchtargets end; brx.idx %r0, list; end:",
  };
  static _Alignas(128) uint8_t secret[128] = {1};
  for (size_t i = 0; i < COUNT_OF(uses); i++) {
    char *body = format_string("mov.u64 %%rd0, %ju; %s", (uintmax_t)(uintptr_t)secret, uses[i]);
    TestRun run = run_test_kernel(&(TestKernel){KERNEL(.body = body)});
    CHECK_WITH(run.status == EXEC_FAULT && secret[0] == 1, "%s: %s", uses[i], run.error);
    free(body);
  }
}

static void test_sizes_and_offsets(void) {
  CHECK_FAULT("out-of-bounds", KERNEL(.body = INIT BULK_LOAD "[tile], [%out], -16, [bar];"));
  CHECK_FAULT("out-of-bounds", KERNEL(.body = "ld.const.u32 %r0, [c+4];"));
  CHECK_FAULT("out-of-bounds", KERNEL(.body = "ld.param.u64 %rd0, [k_out+8];"));
  CHECK_FAULT("out-of-bounds", KERNEL(.body = ".local .b32 x; st.local.u32 [x+-4], 0;"));
  CHECK_FAULT("out-of-bounds", KERNEL(.body = "alloca.u64 %rd0, 8; st.local.u32 [%rd0+8], 0;"));
  CHECK_FAULT("out-of-bounds",
              KERNEL(.body = "mapa.shared::cluster.u32 %r0, tile, 15; st.shared::cluster.u32 [%r0], 0;"));
  CHECK_FAULT("out-of-bounds", KERNEL(.body = "call (%rd0), malloc, (4); call free, (%rd0); st.u32 [%rd0], 0;"));
  CHECK_WORDS(1, 0,
              KERNEL(.body = "cp.async.bulk.global.shared::cta.bulk_group [0], [tile], 0; "
                             "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"));
  CHECK_FAULT("no barrier", KERNEL(.body = "bar.sync 16;"));
  CHECK_FAULT("signature", ".func f(.param .b8 x[4]) { ret; }", .body = ".param .b8 y[4096]; call f, (y);");
}

#define WGMMA(shape, operands) \
  .declarations = TILE, .threads = 128, \
  .body = "wgmma.fence.sync.aligned; wgmma.mma_async" shape ".sync.aligned.f32.f16.f16 {%r0, %r1, %r2, %r3}, " operands \
          ", 1, 1, 1, 0, 0;"

static void test_matrix_descriptors(void) {
  CHECK_FAULT("out-of-bounds", WGMMA(".m64n8k16", "0x3fff3fff0040, 0x40"));
  CHECK_UNRESOLVED("unknown instruction", WGMMA(".sp.m64n8k33", "0x40, 0x40, 0x44444444, 0"));
}

// An operation keeps host pointers until it completes.
static void test_what_a_copy_points_to_stays(void) {
  CHECK_FAULT("still uses", KERNEL(.body = "call (%rd0), malloc, (16); cp.async.ca.shared.global [tile], [%rd0], 4; "
                                           "call free, (%rd0); cp.async.wait_all;"));
  CHECK_FAULT("still uses", KERNEL(.body = "call (%rd0), malloc, (16); "
                                           "cp.async.bulk.global.shared::cta.bulk_group [%rd0], [tile], 16; "
                                           "call free, (%rd0);"));
  CHECK_WORDS(1, 0,
              KERNEL(.body = "call (%rd0), malloc, (16); cp.async.ca.shared.global [tile], [%rd0], 4; "
                             "cp.async.wait_all; call free, (%rd0);"));
  CHECK_UNRESOLVED("unknown instruction", KERNEL(.body = ".local .align 16 .b8 x[16]; "
                                                         "cp.async.bulk.global.local.bulk_group [%out], [x], 16;"));
  CHECK_UNRESOLVED(
      "unknown instruction",
      KERNEL(.body = "cp.async.bulk.global.shared::cta.bulk_group.multicast::cluster [%out], [tile], 16, 1;"));
  CHECK_FAULT("not in shared memory",
              KERNEL(.body = INIT ".local .b32 x; cvta.local.u64 %rd0, x; cvta.shared.u64 %rd1, bar; "
                                  "st.async.mbarrier::complete_tx::bytes.b32 [%rd0], 1, [%rd1];"));
}

static void test_aliases(void) {
  const char *text = ".address_size 64 .entry a(.param .u64 p) { ret; } .func b() { ret; } .alias k, a; .alias a, b;";
  CHECK_EQUAL(run_test_text(text, &(TestKernel){0}).status, EXEC_OK);
}

static void test_nesting_spares_the_stack(void) {
  enum { DEEP = 100000 };
  static const char *const operators[] = {"(", "-", "~", "1?", "(.s64)"};
  for (size_t i = 0; i < COUNT_OF(operators); i++) {
    char *body = repeat("mov.u32 %r0, ", operators[i], DEEP, "1;");
    CHECK_UNRESOLVED("more than 500 deep, which is warpcheck's limit", .body = body);
    free(body);
  }
  char *opened = repeat("", "{", DEEP, "mov.u32 %r0, 1;" STORE_R0), *scopes = repeat(opened, "}", DEEP, "");
  CHECK_WORDS(1, 1, .body = scopes);
  char *branches = repeat("", "l%u: bra l%u; ", DEEP, "l100000: mov.u32 %r0, 1;" STORE_R0);
  CHECK_WORDS(1, 1, .body = branches);
  free(opened);
  free(scopes);
  free(branches);
}

int main(void) {
  test_a_host_address_leads_nowhere();
  test_sizes_and_offsets();
  test_matrix_descriptors();
  test_what_a_copy_points_to_stays();
  test_aliases();
  test_nesting_spares_the_stack();
  return finish_checks();
}
