// Bounds, alignment and poison in each state space.
#include "executor/common/memory.h"
#include "tests/c/ptx_kernel.h"

static void test_bounds(void) {
  CHECK_FAULT("out-of-bounds write of 4 bytes at offset 1024 of an allocation, which has 1024 bytes (st.global.u32 at "
              "PTX line 4, block (0,0,0), thread (31,0,0))",
              .body = "st.global.u32 [%mine+900], 0;");
  CHECK_FAULT("out-of-bounds read", .body = "ld.global.u32 %r0, [%mine+-4];");
  CHECK_FAULT("out-of-bounds read of 4 bytes at address 0", .body = "mov.u64 %rd0, 0; ld.u32 %r0, [%rd0];");
  CHECK_FAULT("at address 0x5d5d5d5d5d5d5d5d", .body = "st.u8 [%rd0], 0;");
  CHECK_FAULT("of shared memory, which has 8 bytes", ".shared .u32 s[2];", .body = "ld.shared.u32 %r0, [s+8];");
  CHECK_FAULT("of the thread's stack", .body = ".local .u32 l[2]; st.local.u32 [l+8], 0;");
  CHECK_FAULT("of the kernel's parameters", .body = "ld.param.u32 %r0, [k_out+8];");
  CHECK_FAULT("out-of-bounds read", ".const .u32 c;", .body = "ld.const.u32 %r0, [c+4];");
  CHECK_FAULT("out-of-bounds read", ".shared .u32 s;", .body = "cvta.shared.u64 %rd0, s; ld.global.u32 %r0, [%rd0];");
  CHECK_FAULT("read-only", ".const .u32 c;", .body = "cvta.const.u64 %rd0, c; st.u32 [%rd0], 1;");
  CHECK_FAULT("read-only", .body = "cvta.param.u64 %rd0, k_out; st.u32 [%rd0], 1;");
#define THREE_WORDS ".global .align 16 .u32 g[3] = {1, 2, 3};"
#define LOAD_FOUR "ld.global.v4.u32 {%r1, %r2, %r0, %r3}, [g];"
  CHECK_WORDS(32, 3, THREE_WORDS, .body = ".pragma \"used_bytes_mask 0xfff\";" LOAD_FOUR STORE_R0);
  CHECK_FAULT("out-of-bounds read of 16", THREE_WORDS,
              .body = ".pragma \"used_bytes_mask 0xfff\";" LOAD_FOUR LOAD_FOUR);
  CHECK_WORDS(1, 7,
              .body = "setp.ne.u32 %p0, %t, 0; @%p0 ret; st.global.u32 [%out], 7;"
                      "st.global.v8.b32 [%out], {_, _, _, _, _, _, _, _};");
  CHECK_WORDS(1, 0, .body = "setp.eq.u32 %p0, %t, 0; @%p0 ld.global.u32 %r0, [%mine+1020]; @%p0" STORE_R0);
}

static void test_alignment(void) {
  CHECK_FAULT("misaligned read of 4 bytes at offset 2", .body = "ld.global.u32 %r0, [%out+2];");
  CHECK_FAULT("misaligned write of 8 bytes at offset 4", .body = "st.global.v2.u32 [%mine], {%t, %t};");
  CHECK_FAULT("misaligned", .body = "atom.global.add.u64 %rd0, [%out+4], 1;");
  CHECK_FAULT("misaligned write of 2 bytes at offset 1 of a call's", .body = ".param .b8 x[7]; st.param.b16 [x+1], 1;");
  CHECK_FAULT("misaligned read of 4 bytes at offset 3", .body = ".param .b8 odd, x[7]; ld.param.b32 %r0, [x+3];");
  CHECK_WORDS(32, t, .body = ".param .b8 odd, x[8]; st.param.b32 [x+4], %t; ld.param.b32 %r0, [x+4];" STORE_R0);
}

static void test_poison(void) {
  CHECK_WORDS(32, UNINITIALIZED_BITS, .body = STORE_R0);
  CHECK_WORDS(32, UNINITIALIZED_BITS, ".shared .u32 s;", .body = "ld.shared.u32 %r0, [s];" STORE_R0);
  CHECK_WORDS(32, UNINITIALIZED_BITS,
              ".func (.reg .b32 r) f() { .local .u32 l; ld.local.u32 r, [l]; st.local.u32 [l], 1; }",
              .body = "call (%r0), f; call (%r0), f;" STORE_R0);
}

static void test_stack(void) {
#define ALLOCATE "cvt.u64.u32 %rd1, %t; add.u64 %rd1, %rd1, 4; stacksave.u64 %rd2; alloca.u64 %rd0, %rd1, 16;"
  CHECK_WORDS(32, t,
              .body = ALLOCATE "st.local.u32 [%rd0], %t; alloca.u64 %rd3, 4000; cvta.local.u64 %rd0, %rd0;"
                               "ld.u32 %r0, [%rd0];" STORE_R0);
  CHECK_FAULT("of memory from alloca", .body = ALLOCATE "st.local.u8 [%rd0+4], 0;");
  CHECK_FAULT("of memory from alloca", .body = ALLOCATE "stackrestore.u64 %rd2; st.local.u8 [%rd0], 0;");
  CHECK_FAULT("stack overflow", .body = "alloca.u64 %rd0, -1;");
  CHECK_FAULT("stackrestore", .body = "stackrestore.u64 %out;");
}

static void test_heap(void) {
  const char *heap = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
  CHECK_WORDS(32, t, heap,
              .body = "call (%rd0), malloc, (4); st.u32 [%rd0], %t; ld.u32 %r0, [%rd0]; call free, (%rd0);" STORE_R0);
  CHECK_FAULT("out-of-bounds", heap, .body = "call (%rd0), malloc, (4); call free, (%rd0); st.u32 [%rd0], 0;");
  CHECK_FAULT("malloc did not return", heap, .body = "call free, (%out);");
}

#define CLUSTER_SYNC "barrier.cluster.arrive; barrier.cluster.wait;"
#define READ_NEIGHBOUR \
  "mov.u32 %r1, %cluster_ctarank; xor.b32 %r2, %r1, 1; mapa.shared::cluster.u32 %r3, s, %r2;" \
  "ld.shared::cluster.u32 %r0, [%r3];"

static void test_clusters(void) {
  CHECK_WORDS(4, t ^ 1, ".shared .u32 s;",
              .body = "mov.u32 %r4, %ctaid.x; st.shared.u32 [s], %r4;" CLUSTER_SYNC READ_NEIGHBOUR CLUSTER_SYNC
                      "mad.wide.u32 %mine, %r4, 4, %out;" STORE_R0,
              .blocks = 4, .cluster = 2);
  CHECK_FAULT("which has exited", ".shared .u32 s;", .body = READ_NEIGHBOUR, .blocks = 2, .cluster = 2);
  CHECK_FAULT("out-of-bounds", ".shared .u32 s;", .body = READ_NEIGHBOUR);
}

// Values measured on an H100.
static void test_float_atomics(void) {
#define ADD(type, old, operand, address, word) \
  .declarations = ".shared .b64 s;", .threads = 1, \
  .body = "mov.u64 %rd0, %out; cvta.shared.u64 %rd1, s; st." type " [" address "], " old ";" \
          "red.add." type " [" address "], " operand "; ld.u32 %r0, [" address word "];" STORE_R0
  CHECK_WORDS(1, 0, ADD("f32", "0f00000001", "0f00000002", "%rd0", ""));
  CHECK_WORDS(1, 3, ADD("f32", "0f00000001", "0f00000002", "%rd1", ""));
  CHECK_WORDS(1, 0xfff00000, ADD("f64", "0d7FF8000000000011", "0dFFF0000000000022", "%rd0", "+4"));
  CHECK_WORDS(1, 0xfff80000, ADD("f64", "0d7FF8000000000011", "0dFFF0000000000022", "%rd1", "+4"));
}

int main(void) {
  test_float_atomics();
  test_bounds();
  test_alignment();
  test_poison();
  test_stack();
  test_heap();
  test_clusters();
  return finish_checks();
}
