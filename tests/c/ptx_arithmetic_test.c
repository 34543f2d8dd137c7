// Corners of the CPU executor's arithmetic that the suite does not reach, because the manual leaves them open or no
// compiler emits them. Unless a group says otherwise, the results are what an H100 gives.
#include "tests/c/ptx_kernel.h"

// The lines leave their result in %rd0, %r0 or %h0.
#define GIVES_64(expected, lines) \
  CHECK_WORDS(2, (uint64_t)(expected) >> 32 * t, .threads = 1, .body = lines " st.global.u64 [%out], %rd0;")
#define GIVES_32(expected, lines) CHECK_WORDS(1, expected, .threads = 1, .body = lines STORE_R0)
#define GIVES_16(expected, lines) GIVES_32(expected, lines " cvt.u32.u16 %r0, %h0;")
#define HALVES(first, second, third) "mov.b16 %h1, " #first "; mov.b16 %h2, " #second "; mov.b16 %h3, " #third "; "

static void test_division_never_traps(void) {
  GIVES_32(UINT32_MAX, "div.u32 %r0, 7, 0;");
  GIVES_32(UINT32_MAX, "rem.s32 %r0, 7, 0;");
  GIVES_32(0x80000000, "div.s32 %r0, 0x80000000, -1;");
  GIVES_64(INT64_MIN, "div.s64 %rd0, 0x8000000000000000, -1;");
  GIVES_64(0, "rem.s64 %rd0, 0x8000000000000000, -1;");
}

static void test_carry_flag(void) {
  // A subtraction that does not borrow sets the flag.
  GIVES_32(1, "sub.cc.u32 %r1, 5, 3; addc.u32 %r0, 0, 0;");
  GIVES_32(9, "add.cc.u32 %r1, 5, 3; subc.u32 %r0, 10, 0;");
  // Lanes that skip an instruction keep their flag.
  CHECK_WORDS(
      32, t >= 8,
      .body = "setp.lt.u32 %p0, %t, 8; add.cc.u32 %r1, -1, 1; @%p0 add.cc.u32 %r1, 1, 1; addc.u32 %r0, 0, 0;" STORE_R0);
}

// From the manual. The executor keeps whatever an instruction leaves above the width of its type.
static void test_upper_bits_do_not_show(void) {
  GIVES_32(0, "add.u32 %r1, -1, 1; shr.u32 %r0, %r1, 1;");
  GIVES_32(1, "add.u32 %r1, -1, 1; shl.b32 %r0, 1, %r1;");
  GIVES_32(32, "add.u32 %r1, -1, 1; clz.b32 %r0, %r1;");
  GIVES_32(0x3f800000, "add.u32 %r1, -1, 2; cvt.rn.f32.u32 %r0, %r1;");
  GIVES_32(3, "mul.lo.u32 %r1, 0x10000, 0x10000; setp.eq.f32 %p0, %r1, 0f80000000; selp.u32 %r0, 3, 4, %p0;");
}

static void test_nans(void) {
  GIVES_32(0x7fffffff, "add.rn.f32 %r0, 0fFFC00001, 0f3F800000;");
  GIVES_32(0x7fffffff, "neg.f32 %r0, 0f7FC00000;");
  GIVES_64(0xfff8000000000000, "mul.rn.f64 %rd0, 0d7FF0000000000000, 0d0000000000000000;");
  GIVES_64(0x7ff8000000000002, "add.rn.f64 %rd0, 0d7FF0000000000001, 0d7FF0000000000002;");
  GIVES_64(0x7ff8000000000002, "add.rz.f64 %rd0, 0d7FF0000000000001, 0d7FF0000000000002;");
  GIVES_64(0x7ff8000000000001, "div.rn.f64 %rd0, 0d7FF0000000000001, 0d7FF0000000000002;");
  GIVES_64(0xfff8000000000001, "abs.f64 %rd0, 0dFFF0000000000001;");
  GIVES_64(0xfff8000020000000, "cvt.f64.f32 %rd0, 0fFF800001;");
  GIVES_64(0x7fffffff00000000, "rcp.approx.ftz.f64 %rd0, 0dFFF8000000000000;");
  GIVES_32(0xfffe0000, "mov.b16 %h1, 0xfffe; cvt.f32.bf16 %r0, %h1;");
  GIVES_16(0, HALVES(0x3c00, 0xfff7, 0x3c00) "fma.rn.oob.f16 %h0, %h1, %h2, %h3;");
  GIVES_16(0x7fff, HALVES(0x3c00, 0x3c00, 0x7ff7) "fma.rn.oob.f16 %h0, %h1, %h2, %h3;");
}

static void test_clamps(void) {
  // The product rounds up to the smallest normal number only because subnormals have less precision.
  GIVES_32(0x00800000, "mul.rn.f32 %r0, 0f00800000, 0f3F7FFFFF;");
  GIVES_32(0, "mul.rn.ftz.f32 %r0, 0f00800000, 0f3F7FFFFF;");
  GIVES_32(0x00800000, "cvt.rn.ftz.f32.f64 %r0, 0d380FFFFFFFFFFFFF;");
  GIVES_32(0, "cvt.sat.f32.f32 %r0, 0f80000000;");
  GIVES_16(0, "cvt.rn.relu.f16.f32 %h0, 0f80000000;");
}

// From the manual.
static void test_approximations(void) {
  GIVES_32(0x80000000, "div.approx.f32 %r0, 0f7E800000, 0fFF000000;");
  GIVES_32(0xbf000000, "div.full.f32 %r0, 0f7E800000, 0fFF000000;");
  // The model's own choice: not what div.rn and sqrt.rn give.
  GIVES_32(0x3eaaaaaa, "div.full.f32 %r0, 0f3F800000, 0f40400000;");
  GIVES_32(0x400f1bbc, "sqrt.approx.f32 %r0, 0f40A00000;");
  // Nor what cosf, log2f and tanhf give: 0.7867, 1.7198e-7 and 0x3f42f7d6.
  GIVES_32(0x3f800000, "cos.approx.f32 %r0, 0f4E800000;");
  GIVES_32(0x34400000, "lg2.approx.f32 %r0, 0f3F800001;");
  GIVES_32(0x3f42f800, "tanh.approx.f32 %r0, 0f3F800000;");
}

// From the manual: the result is rounded away from zero where the random bits carry out of the discarded ones.
static void test_stochastic_rounding(void) {
  GIVES_32(0x3f81bf80, "cvt.rs.bf16x2.f32 %r0, 0f3F804000, 0fBF804000, 0xc000bfff;");
  GIVES_32(0x3c00bc01, "cvt.rs.f16x2.f32 %r0, 0f3F800001, 0fBF800001, 0x1ffe1fff;");
}

static void test_unknown_forms(void) {
  CHECK_UNRESOLVED("mul.s32", .body = "mul.s32 %r0, %r1, %r2;");
  CHECK_UNRESOLVED("add.sat.u32", .body = "add.sat.u32 %r0, %r1, %r2;");
  CHECK_UNRESOLVED("cvt.s32.f32", .body = "cvt.s32.f32 %r0, %r1;");
  CHECK_UNRESOLVED("vadd", .body = "vadd.s32.s32.s32 %r0, %r1.h2, %r2;");
}

int main(void) {
  test_division_never_traps();
  test_carry_flag();
  test_upper_bits_do_not_show();
  test_nans();
  test_clamps();
  test_approximations();
  test_stochastic_rounding();
  test_unknown_forms();
  return finish_checks();
}
