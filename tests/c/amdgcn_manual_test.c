// The AMD executor against statements in AMD's CDNA manuals and LLVM's user guide that compiled kernels seldom reach.
#include "suite/cases/inputs.h"
#include "tests/c/amdgcn_kernel.h"

#define FIELD(text) ".amdhsa_kernel k\n .amdhsa_" text "\n.end_amdhsa_kernel\n"
#define SET_MODE(offset, size, value) "s_setreg_imm32_b32 hwreg(HW_REG_MODE, " #offset ", " #size "), " #value "\n"
#define FLUSH_ALL SET_MODE(4, 4, 0)
#define ROUND_UP SET_MODE(0, 4, 5)
#define QUIET_NAN "0x7fc00001"
#define SIGNALLING_NAN "0x7f800001"

static void test_nans(void) {
  CHECK_GIVES(0xffc00000, "v_log_f32 v2, -1.0");
  CHECK_GIVES(0xfe00, "v_sqrt_f16 v2, 0xfc00");
  CHECK_GIVES(0x7fe00000, "v_cvt_f32_f16 v2, 0x7d00");
  CHECK_GIVES(0xffc00000, "v_div_fixup_f32 v2, " QUIET_NAN ", 0, 0");
  CHECK_GIVES(0x7fc00001, "v_div_fixup_f32 v2, 1.0, 0x7fc00002, " SIGNALLING_NAN);
  CHECK_GIVES(0x7fc00001, "v_min_f32 v2, " SIGNALLING_NAN ", 1.0");
  CHECK_GIVES(0x3f800000, FIELD("ieee_mode 0") "v_min_f32 v2, " SIGNALLING_NAN ", 1.0");
  CHECK_GIVES(0, "v_add_f32_e64 v2, " QUIET_NAN ", 0 clamp");
  CHECK_GIVES(0x7fc00001, FIELD("dx10_clamp 0") "v_add_f32_e64 v2, " QUIET_NAN ", 0 clamp");
  CHECK_STOPS(EXEC_UNRESOLVED, "FP16_OVFL", FIELD("fp16_overflow 1"));
  CHECK_STOPS(EXEC_UNRESOLVED, "FP16_OVFL", SET_MODE(23, 1, 1));
}

static void test_arithmetic(void) {
  CHECK_GIVES(0, "v_cos_f32 v2, 0x3e800000");
  CHECK_GIVES(0, "v_sin_f32 v2, 0xff7fffff");
  CHECK_GIVES(0x80000000, "v_sin_f32 v2, 0x80000000");
  CHECK_GIVES(0xbf800000, "v_sin_f32 v2, 0x3f400000");
  CHECK_GIVES(0, "v_med3_f32 v2, 0x80000000, 0, -1.0");
  CHECK_GIVES(0x3f800000, "v_med3_f32 v2, 0.5, 4.0, 1.0");
  CHECK_GIVES(0xffff0000, "v_mov_b32 v2, -1\n v_mad_f16 v2, 1, 1.0, 1");
  CHECK_GIVES(0x4000, "v_mov_b32 v2, 0xffff3c00\n v_mac_f16 v2, 1.0, 1.0");
  CHECK_GIVES(0x800000, FLUSH_ALL "s_mov_b64 vcc, 0\n v_div_fmas_f32 v2, 0x400000, 2.0, 0");
}

#define MATRIX(text) "v_mov_b32 v4, 1\n v_mov_b32 v5, 1.0\n s_nop 1\n" text "\n s_nop 15\n v_accvgpr_read_b32 v2, a1"
#define SUM_OF_SUBNORMALS MATRIX("v_mfma_f32_16x16x4_f32 a[0:3], v4, v5, 0")

static void test_matrices(void) {
  CHECK_GIVES(4, SUM_OF_SUBNORMALS);
  CHECK_GIVES(0, FLUSH_ALL SUM_OF_SUBNORMALS);
  // Only the first of four blocks has an A that is not 0, and it must not lend it to the others.
  CHECK_GIVES(t % 16 < 4 ? 0x40100000 : 0,
              "v_and_b32 v3, 12, v0\n v_cmp_eq_u32 vcc, 0, v3\n v_mov_b64 v[8:9], 1.0\n v_mov_b32 v6, 0\n"
              "v_cndmask_b32 v7, 0, v9, vcc\n" MATRIX("v_mfma_f64_4x4x4_4b_f64 a[0:1], v[6:7], v[8:9], 0 cbsz:2"));
}

#define IN_LDS(bits, data, operation) \
  "ds_write_b" #bits " v6, " data "\n ds_" operation " v6, " data "\n ds_read_b32 v2, v6\n s_waitcnt lgkmcnt(0)"
#define OWN_PLACE "v_lshrrev_b32 v6, 6, v0\n v_lshlrev_b32 v6, 3, v6\n s_mov_b64 exec, 1\n"

static void test_atomics(void) {
  CHECK_GIVES(0x3f800000, ROUND_UP "v_mov_b32 v3, 1.0\n v_mov_b32 v4, 0x800000\n ds_write_b32 v1, v3\n"
                                   "ds_add_f32 v1, v4\n ds_read_b32 v2, v1\n s_waitcnt lgkmcnt(0)");
  CHECK_GIVES(0, FLUSH_ALL "v_mov_b32 v6, v1\n" IN_LDS(32, "v0", "add_f32"));
  CHECK_GIVES(t, FLUSH_ALL "v_mov_b32 v6, v1\n" IN_LDS(32, "v0", "max_f32"));
  CHECK_GIVES(t % 64 ? 0 : 2, FLUSH_ALL "v_mov_b64 v[4:5], 1\n" OWN_PLACE IN_LDS(64, "v[4:5]", "add_f64"));
}

#define LOADED_SCALAR "\n s_waitcnt lgkmcnt(0)\n v_mov_b32 v2, s6"
#define TABLE_PLUS_2 "s_getpc_b64 s[4:5]\n s_add_u32 s4, s4, table@rel32@lo+6\n s_addc_u32 s5, s5, table@rel32@hi+14\n"

static void test_addresses(void) {
  CHECK_GIVES(7, TABLE_PLUS_2 "s_load_dword s6, s[4:5], 2" LOADED_SCALAR);
  CHECK_STOPS(EXEC_FAULT, "negative offset", "s_load_dword s6, s[2:3], -0x4");
  CHECK_GIVES(7, TABLE_PLUS_2 "s_mov_b32 s7, 4\n s_load_dword s6, s[4:5], s7 offset:-0x4" LOADED_SCALAR);
  CHECK_STOPS(EXEC_FAULT, "of scratch", "v_mov_b32 v3, -4\n scratch_store_dword v3, v0, off offset:8");
  CHECK_GIVES(0, "v_mov_b32 v2, 0\n v_mov_b32 v3, 8\n scratch_store_dword v3, v0, off offset:-4");
  CHECK_STOPS(EXEC_FAULT, "of 16384 bytes of scratch",
              FIELD("uses_dynamic_stack 1") "s_movk_i32 s4, 0x4000\n scratch_store_dword off, v0, s4");
}

#define INDEXED(index, operand, text) "s_set_gpr_idx_on " #index ", gpr_idx(" #operand ")\n" text "\n s_set_gpr_idx_off"

static void test_registers(void) {
  CHECK_GIVES(0, FIELD("next_free_sgpr 10") "s_mov_b32 s15, 0\n s_mov_b64 vcc, 0\n v_mov_b32 v2, s15");
  CHECK_STOPS(EXEC_FAULT, "s16 is used, but the kernel's descriptor asks for only 16",
              FIELD("next_free_sgpr 10") "s_mov_b32 s16, 0");
  CHECK_GIVES(t, INDEXED(255, DST, "v_mov_b32 v3, 0") "\n v_mov_b32 v2, v0");
  CHECK_GIVES(t, ".set k.vectors, 16\n" INDEXED(16, SRC0, "v_mov_b32 v2, v1"));
  CHECK_GIVES(8 * t, INDEXED(1, SRC1, "v_lshlrev_b32 v2, 1, v0"));
  CHECK_GIVES(0x2003, "s_mov_b32 m0, 0\n" INDEXED(3, SRC1, "") "\n v_mov_b32 v2, m0");
}

static void test_preloaded_arguments(void) {
  static const char kernel[] =
      ".amdhsa_kernel k\n .amdhsa_user_sgpr_kernarg_preload_length 2\n.end_amdhsa_kernel\n"
      "k:\n s_trap 2\n v_lshlrev_b32 v1, 2, v0\n v_mov_b32 v2, v0"; // starts anew, without the frame's load
  CHECK_GIVES(t, kernel);
}

// clang's f64 sequence must round correctly from the rough reciprocal, and must not do so without its refinement.
static size_t wrong_quotients(const char *refinement) {
  char *body = format_string(
      "v_lshlrev_b32 v1, 3, v0\n global_load_dwordx2 v[4:5], v1, s[2:3]\n"
      "global_load_dwordx2 v[6:7], v1, s[2:3] offset:1024\n s_waitcnt vmcnt(0)\n"
      "v_div_scale_f64 v[8:9], s[4:5], v[6:7], v[6:7], v[4:5]\n v_rcp_f64 v[10:11], v[8:9]\n"
      "v_div_scale_f64 v[14:15], vcc, v[4:5], v[6:7], v[4:5]\n %s %s v_mul_f64 v[12:13], v[14:15], v[10:11]\n"
      "v_fma_f64 v[8:9], -v[8:9], v[12:13], v[14:15]\n s_nop 1\n v_div_fmas_f64 v[8:9], v[8:9], v[10:11], v[12:13]\n"
      "v_div_fixup_f64 v[2:3], v[8:9], v[6:7], v[4:5]\n global_store_dword v1, v3, s[2:3] offset:4",
      refinement, refinement);
  Random random = {1};
  size_t wrong = 0;
  for (int round = 0; round < 300; round++) {
    double operands[2 * THREADS], results[2 * THREADS];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
      operands[i] = (double)number_value(TYPE_f64, random_or_edge(&random, TYPE_f64));
    CHECK_EQUAL(run(body, memcpy(results, operands, sizeof results), sizeof results).status, EXEC_OK);
    for (size_t i = 0; i < THREADS; i++)
      wrong += number_bits(TYPE_f64, results[i]) != number_bits(TYPE_f64, operands[i] / operands[THREADS + i]);
  }
  free(body);
  return wrong;
}

static void test_rough_results(void) {
  CHECK_EQUAL(wrong_quotients("v_fma_f64 v[12:13], -v[8:9], v[10:11], 1.0\n v_fmac_f64 v[10:11], v[10:11], v[12:13]\n"),
              0);
  CHECK(wrong_quotients("") > 1000);
  CHECK_GIVES(0x60000000, "v_sqrt_f64 v[2:3], 2.0"); // the lower half of 0x3ff6a09e667f3bcd
}

int main(void) {
  test_nans();
  test_arithmetic();
  test_matrices();
  test_atomics();
  test_addresses();
  test_registers();
  test_preloaded_arguments();
  test_rough_results();
  return finish_checks();
}
