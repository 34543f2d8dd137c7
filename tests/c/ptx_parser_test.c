// The PTX that compilers and inline assembly write, and what text that is not understood costs.
#include "tests/c/ptx_kernel.h"

static void test_literals(void) {
  CHECK_WORDS(1, 0x1f + 017 + 5 + 9, .body = "mov.u32 %r0, 0x1FU + 017 + 0b101 + 9;" STORE_R0);
  CHECK_WORDS(1, -7, .body = "mov.u32 %r0, -(1 << 3) + (2 > 1 ? 7 % 3 : 9);" STORE_R0);
  CHECK_WORDS(1, 32 / 4 + 1, .body = "mov.u32 %r0, WARP_SZ / 4 + (-1 < 0) + (-1 < 0U);" STORE_R0);
  CHECK_WORDS(1, 0xbfc00000, .body = "mov.f32 %r0, -1.5e+0;" STORE_R0);
  CHECK_WORDS(1, 0x3f800000, .body = "mov.f32 %r0, 0d3FF0000000000000;" STORE_R0);
  CHECK_WORDS(1, 0x7fa00001, .body = "mov.b32 %r0, 0f7FA00001;" STORE_R0);
  CHECK_UNRESOLVED("division by zero", .body = "mov.u32 %r0, 1 / 0;");
}

static void test_scopes(void) {
  CHECK_WORDS(32, t + 3,
              .body = "mov.u32 %r0, %t;"
                      "{ .reg.b32 %r0; .reg .pred p; mov.u32 %r0, 99; bra done; trap; done: }"
                      "{ .reg .b32 x, y; mov.u32 x, 3; { bra done; } trap; done: add.u32 %r0, %r0, x; }" STORE_R0);
  CHECK_WORDS(32, t, .body = ".reg .v2 .u32 v; mov.v2.u32 v, {7, %t}; mov.u32 %r0, v.y;" STORE_R0);
  CHECK_UNRESOLVED("there is no label inner", .body = "bra inner; { inner: }");
  CHECK_UNRESOLVED("unknown name %r10", .body = "mov.u32 %r10, 0;");
}

static void test_hidden_names(void) {
  CHECK_WORDS(1, 5,
              .body =
                  "mov.u32 %r7, 5; { .reg .b32 %r<2>; mov.u32 %r1, %r7; mov.u32 %t, %r1; } mov.u32 %r0, %t;" STORE_R0);
  CHECK_WORDS(1, 5, .body = "mov.u32 %r0, 5; { .reg .b32 %r0; mov.u32 %r0, 6; }" STORE_R0);
  CHECK_WORDS(1, 5,
              .body = ".reg .b32 x1; mov.u32 x1, 5; { .reg .b32 x<2>; mov.u32 x1, 6; } mov.u32 %r0, x1;" STORE_R0);
  CHECK_WORDS(
      1, 5, .body = ".reg .b32 x<20>; mov.u32 x12, 5; { .reg .b32 x1<3>; mov.u32 x12, 6; } mov.u32 %r0, x12;" STORE_R0);
  CHECK_UNRESOLVED("unknown name x0", .body = "{ .reg .b32 x<1>; } mov.u32 x0, 0;");
}

static void test_debug_information(void) {
  CHECK_WORDS(1, 5, .declarations = ".file 1 \"a{;.cu\"\n.section .debug_str { $L__s: .b8 95,0 } /* } */",
              .body = ".loc 1 2 3, function_name $L__s, inlined_at 1 4 5\r\n.pragma \"nounroll\"; // }\r\n"
                      "$L__tmp0: mov.u32 %r0, 5;" STORE_R0);
}

static void test_initializers(void) {
  const char *variables =
      ".global .u32 a[] = {1, 2, 3}; .const .align 4 .b8 c[8] = {9, 1}; "
      ".global .u64 p[2] = {generic(a)+4, generic(c)}; .global .f32 m[2][2] = {{1.0, 2.0}, {3.0, 4.0}};"
      ".global .align 8 .u8 packed[8] = {0xFF(generic(a)), 0xFF00(generic(a)), 0xFF0000(generic(a)),"
      "0xFF000000(generic(a)), 0xFF00000000(generic(a)), 0xFF0000000000(generic(a))};";
  CHECK_WORDS(1, 2, variables, .body = "ld.global.u64 %rd0, [p]; ld.u32 %r0, [%rd0];" STORE_R0);
  CHECK_WORDS(1, 0x109, variables, .body = "ld.global.u64 %rd0, [p+8]; ld.u32 %r0, [%rd0];" STORE_R0);
  CHECK_WORDS(1, 0, variables, .body = "ld.const.u32 %r0, [c+4];" STORE_R0);
  CHECK_WORDS(1, 0x40400000, variables, .body = "ld.global.u32 %r0, [m+8];" STORE_R0);
  CHECK_WORDS(1, 3, variables, .body = "ld.global.u64 %rd0, [packed]; ld.u32 %r0, [%rd0+8];" STORE_R0);
  CHECK_UNRESOLVED("too many initial values", ".global .u8 x[1] = {1, 2};", .body = "ld.global.u8 %r0, [x];");
  CHECK_UNRESOLVED("unknown name x", ".extern .global .u32 x;", .body = "ld.global.u32 %r0, [x];");
}

static void test_unknown_instructions(void) {
  CHECK_UNRESOLVED("unknown instruction frobnicate.u32", .body = "frobnicate.u32 %r0, %r1;");
  CHECK_UNRESOLVED("unknown instruction ld.global.novel.u32", .body = "ld.global.novel.u32 %r0, [%out];");
  CHECK_UNRESOLVED("unknown instruction mov.u32.u32", .body = "mov.u32.u32 %r0, 1;");
  CHECK_UNRESOLVED("unknown instruction mov.u32", .body = "mov.u32 %r0, 1, 2;");
  CHECK_UNRESOLVED("unknown instruction mov.u32", .body = "mov.u32 1, %r0;");
  CHECK_UNRESOLVED("unknown instruction mov.b128", .body = "mov.b128 %rd9, {%rd0, %rd1};");
  CHECK_WORDS(1, 1, .body = "mov.u32 %r0, 1; bra over; frobnicate; over:" STORE_R0);
}

static void test_damage_stays_local(void) {
  const char *damaged = ".func broken() { mov.u32 ] ; } .global .texref t; .entry other(.param .novel x) { ret; }";
  CHECK_WORDS(32, t, damaged, .body = "mov.u32 %r0, %t;" STORE_R0);
  CHECK_UNRESOLVED("cannot read broken: PTX line 2: unexpected ']'", damaged, .body = "call broken;");
  CHECK_UNRESOLVED("unknown function absent", ".extern .func absent();", .body = "call absent;");
  CHECK_UNRESOLVED("bytes of local memory", .body = ".local .b8 huge[99999999];");
  CHECK_CONTAINS(run_test_text("int main() {}", &(TestKernel){0}).error, "not PTX");
}

// Whatever is cut from a file, the executor reports a result, and a kernel cut short never succeeds.
static void test_truncation(void) {
  TestKernel kernel = {".global .u32 a[2] = {1, 2}; .func (.param .b32 r) f() { st.param.b32 [r], 0f3F800000; ret; }",
                       .body = "{ .param .b32 x; call (x), f, (); ld.param.b32 %r0, [x+0]; } /* c */" STORE_R0};
  char *text = test_kernel_text(&kernel);
  CHECK_EQUAL(run_test_text(text, &kernel).words[0], 0x3f800000);
  for (char *end = strrchr(text, '}'); end >= text; end--) {
    *end = '\0';
    CHECK_EQUAL(run_test_text(text, &kernel).status, EXEC_UNRESOLVED);
  }
  free(text);
}

static void append_mnemonic(void *context, const char *mnemonic, bool executed) {
  sprintf((char *)context + strlen(context), "%s%s ", executed ? "+" : "-", mnemonic);
}

static void test_visiting(void) {
  const char *text = "\xef\xbb\xbf.version 8.0 .target sm_80 .address_size 64 .func unused() { trap; }"
                     ".func virtual() { brkpt; } .global .u64 table[1] = {virtual};"
                     ".entry k() { .reg .b64 a; mov.u64 a, table; exit; novel.op; }";
  Executor *executor = open_ptx_executor();
  Module *module;
  char seen[256] = "";
  CHECK_EQUAL(executor->ops->load(executor, &(Code){.assembly = text}, &module), EXEC_OK);
  CHECK_EQUAL(executor->ops->launch(executor, module, &(Launch){"k", {1, 1, 1}, .block = {1, 1, 1}}), EXEC_OK);
  CHECK(executor->ops->visit_instructions(executor, module, "k", append_mnemonic, seen));
  CHECK_WITH(!strcmp(seen, "+mov.u64 +exit -novel.op -brkpt "), "saw %s", seen);
  CHECK(!executor->ops->visit_instructions(executor, module, "unused", append_mnemonic, seen));
  executor->ops->unload(executor, module);
  executor->ops->close(executor);
}

int main(void) {
  test_literals();
  test_scopes();
  test_hidden_names();
  test_debug_information();
  test_initializers();
  test_unknown_instructions();
  test_damage_stays_local();
  test_truncation();
  test_visiting();
  return finish_checks();
}
