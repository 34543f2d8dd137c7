// What the tensor families cannot show: the hardware's WMMA layouts, its rounding, and the executor's diagnostics.
// The expected values follow from the rules that were measured on an H100.
#include "tests/c/ptx_kernel.h"

#define EIGHT "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}"

// Word i of the tile holds i, and the tile's address is in %rd0.
#define TILE ".shared .align 32 .b32 tile[256];"
#define NUMBER_THE_TILE \
  "mov.u64 %rd0, tile; mad.wide.u32 %rd1, %t, 4, %rd0; mov.u32 %r9, %t; " \
  "next: st.shared.u32 [%rd1], %r9; add.u64 %rd1, %rd1, 128; add.u32 %r9, %r9, 32; setp.lt.u32 %p0, %r9, 256; " \
  "@%p0 bra next; bar.sync 0; "

// One register of a row-major fragment must hold this word of the tile, in lane t.
#define CHECK_FRAGMENT(matrix, shape_and_type, reg, word) \
  CHECK_WORDS(32, word, .declarations = TILE, \
              .body = NUMBER_THE_TILE "wmma.load." matrix ".sync.aligned.shared." shape_and_type " " EIGHT ", [%rd0]; " \
                                      "st.global.u32 [%mine], " reg ";")

static void check_wmma_layouts(void) {
  CHECK_FRAGMENT("c.row", "m16n16k16.s32", "%r1", t / 4 * 16 + t % 4 * 2 + 1);
  CHECK_FRAGMENT("c.row", "m16n16k16.s32", "%r2", (t / 4 + 8) * 16 + t % 4 * 2);
  CHECK_FRAGMENT("c.row", "m16n16k16.s32", "%r4", t / 4 * 16 + t % 4 * 2 + 8);
  CHECK_FRAGMENT("c.row", "m8n32k16.s32", "%r1", (t % 4 * 2 + 1) * 32 + t / 4);
  CHECK_FRAGMENT("c.row", "m32n8k16.s32", "%r4", (t / 4 + 16) * 8 + t % 4 * 2);
  CHECK_FRAGMENT("a.row", "m16n16k16.f16", "%r1", (t / 4 + 8) * 8 + t % 4);
  CHECK_FRAGMENT("a.row", "m16n16k16.f16", "%r6", t / 4 * 8 + t % 4 + 4);
  CHECK_FRAGMENT("b.col", "m16n16k16.f16", "%r1", t / 4 * 8 + t % 4 + 4);
  CHECK_FRAGMENT("b.col", "m8n32k16.f16", "%r1", (t / 4 + 8) * 8 + t % 4);
}

// Every element of A, B and C is the same.
#define CHECK_PRODUCT(a, b, c, d) \
  CHECK_WORDS(32, d, \
              .body = "mov.b32 %r4, " #a "; mov.b32 %r5, " #b "; mov.b32 %r6, " #c "; " \
                      "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%r0, %r1, %r2, %r3}, {%r4, %r4}, {%r5}, " \
                      "{%r6, %r6, %r6, %r6};" STORE_R0)

static void check_special_values(void) {
  CHECK_PRODUCT(0x3f801fff, 0x3f800000, 0, 0x40800000);          // the low bits of tf32 are ignored
  CHECK_PRODUCT(0x80000000, 0x3f800000, 0x80000000, 0);          // there is no negative zero
  CHECK_PRODUCT(0x7f000000, 0x3f800000, 0, 0x7f800000);          // truncation does not prevent overflow
  CHECK_PRODUCT(0x7f800000, 0, 0, 0x7fffffff);                   // the one NaN
  CHECK_PRODUCT(0x00002000, 0x3f800000, 1, 0x00008001);          // subnormals are kept
  CHECK_PRODUCT(0x32400000, 0x3f800000, 0xbf800000, 0xbf800000); // each product is cut before any is added
}

#define SPARSE(variant, metadata, selector) \
  "mov.b32 %r9, " metadata "; mma." variant ".sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%r0, %r1, %r2, %r3}, " \
  "{%t, %t}, {%t, %t}, {%t, %t, %t, %t}, %r9, " selector ";"

static void check_diagnostics(void) {
  CHECK_FAULT("address differs", .body = "wmma.load.c.sync.aligned.row.m8n8k32.s32 {%r0, %r1}, [%mine];");
  CHECK_FAULT("stride differs", .body = "wmma.load.c.sync.aligned.row.m8n8k32.s32 {%r0, %r1}, [%out], %t;");
  CHECK_FAULT("misaligned", .body = "wmma.load.c.sync.aligned.row.m8n8k32.s32 {%r0, %r1}, [%out], 9;");
  CHECK_FAULT("local memory", .body = ".local .align 32 .b8 own[256]; cvta.local.u64 %rd0, own; "
                                      "wmma.store.d.sync.aligned.row.m8n8k32.s32 [%rd0], {%t, %t};");
  CHECK_FAULT("not in shared memory", .body = "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%out];");
  CHECK_FAULT("undefined pattern 0x5", .body = SPARSE("sp", "0x44445444", "0"));
  CHECK_FAULT("undefined pattern 0x1", .body = SPARSE("sp::ordered_metadata", "0x44444441", "0"));
  CHECK_FAULT("selector", .body = SPARSE("sp", "0x44444444", "2"));
  CHECK_UNRESOLVED("m16n8k24", .body = "mma.sync.aligned.m16n8k24.row.col.s32.s8.s8.s32 {%r0, %r1, %r2, %r3}, "
                                       "{%t, %t, %t}, {%t}, {%t, %t, %t, %t};");
}

#define LOADED_THEN_MULTIPLIED(load, between, multiply) \
  "wmma.load.a.sync.aligned.m16n16k16." load " {%r8, %r9}, [%out]; " between \
  "wmma.mma.sync.aligned.m16n16k16." multiply " " EIGHT ", {%r8, %r9}, {%t, %t}, {0, 0, 0, 0, 0, 0, 0, 0};" STORE_R0

static void check_fragment_labels(void) {
  const char *mismatch = "fragment a was made for another";
  CHECK_WORDS(32, 0, .body = LOADED_THEN_MULTIPLIED("col.s8", "", "col.row.s32.s8.s8.s32"));
  CHECK_WORDS(32, 0, .body = LOADED_THEN_MULTIPLIED("col.s8", "add.u32 %r8, %r8, %r9; ", "col.row.s32.s8.s8.s32"));
  CHECK_FAULT(mismatch, .body = LOADED_THEN_MULTIPLIED("col.s8", "", "row.row.s32.s8.s8.s32"));
  CHECK_FAULT(mismatch, .body = LOADED_THEN_MULTIPLIED("col.u8", "", "col.row.s32.s8.s8.s32"));
}

int main(void) {
  check_fragment_labels();
  check_wmma_layouts();
  check_special_values();
  check_diagnostics();
  return finish_checks();
}
