// The AMD executor's diagnostics, and what the suite's kernels leave untried, on a few lines of assembly each.
#include "suite/cases/inputs.h"
#include "tests/c/amdgcn_kernel.h"

#define TWO_LOADS "global_load_dword v2, v1, s[2:3]\n global_load_dword v3, v1, s[2:3]\n"
#define SCALAR_AND_LDS "s_load_dword s4, s[2:3], 0\n ds_swizzle_b32 v3, v0\n ds_swizzle_b32 v4, v0\n s_waitcnt lgkmcnt(1)\n"

static void test_waits(void) {
  CHECK_STOPS(EXEC_FAULT, "v2 is read before an s_waitcnt vmcnt for its load at line 8", TWO_LOADS);
  CHECK_STOPS(EXEC_FAULT, "v2 is read", TWO_LOADS "s_waitcnt vmcnt(2) lgkmcnt(0)");
  CHECK_GIVES(0, TWO_LOADS "s_waitcnt vmcnt(1)");
  CHECK_STOPS(EXEC_FAULT, "v3 is read", TWO_LOADS "s_waitcnt vmcnt(1)\n v_mov_b32 v2, v3");
  CHECK_STOPS(EXEC_FAULT, "v3 is overwritten", TWO_LOADS "s_waitcnt vmcnt(1)\n v_mov_b32 v3, 0");
  CHECK_GIVES(t / 32 * 32, SCALAR_AND_LDS "v_mov_b32 v2, v3");
  CHECK_STOPS(EXEC_FAULT, "v4 is read before an s_waitcnt lgkmcnt", SCALAR_AND_LDS "v_mov_b32 v2, v4");
  CHECK_STOPS(EXEC_FAULT, "s4 is read", SCALAR_AND_LDS "v_mov_b32 v2, s4");
}

#define READ_OTHER_WAVE "v_xor_b32 v3, 256, v1\n ds_read_b32 v2, v3\n s_waitcnt lgkmcnt(0)"

static void test_memory(void) {
  CHECK_GIVES(t ^ 64, "ds_write_b32 v1, v0\n s_waitcnt lgkmcnt(0)\n s_barrier\n" READ_OTHER_WAVE);
  CHECK_STOPS(EXEC_FAULT, "race on LDS", "ds_write_b32 v1, v0\n" READ_OTHER_WAVE);
  CHECK_STOPS(EXEC_FAULT, "a barrier comes before an s_waitcnt", "ds_write_b32 v1, v0\n s_barrier\n" READ_OTHER_WAVE);
  CHECK_STOPS(EXEC_FAULT, "at offset 512 of 512 bytes of LDS", "ds_write_b32 v1, v0 offset:4");
  CHECK_STOPS(EXEC_FAULT, "out-of-bounds read of 4 bytes of global", "global_load_dword v2, v1, s[2:3] offset:-4");
  CHECK_STOPS(EXEC_FAULT, "of 16 bytes of scratch", "scratch_store_dword off, v0, off offset:16");
  CHECK_GIVES(t, "scratch_store_dword off, v0, off offset:12\n s_mov_b64 s[4:5], src_private_base\n"
                 "v_mov_b64 v[4:5], s[4:5]\n flat_load_dword v2, v[4:5] offset:12\n s_waitcnt vmcnt(0) lgkmcnt(0)");
  CHECK_GIVES(0x5d5d5d5d, "scratch_load_dword v2, off, off\n s_waitcnt vmcnt(0)");
  CHECK_GIVES(0x0a013b61,
              "s_getpc_b64 s[4:5]\n s_add_u32 s4, s4, table@rel32@lo+8\n s_addc_u32 s5, s5, table@rel32@hi+16\n"
              "s_load_dword s4, s[4:5], 0\n s_waitcnt lgkmcnt(0)\n v_mov_b32 v2, s4");
  // The output straddles a multiple of 4 GiB, so an address that drops its carry goes astray.
  CHECK_STOPS(EXEC_FAULT, "out-of-bounds",
              "v_add_u32 v4, s2, v1\n v_mov_b32 v5, s3\n global_store_dword v[4:5], v0, off");
}

#define FEW_REGISTERS ".set k.vectors, 16\n.set k.accumulators, 33\n"
#define SCALAR_LOAD(offset) "s_load_dword s4, s[2:3], " #offset "\n s_waitcnt lgkmcnt(0)\n v_mov_b32 v2, s4"
#define ADD_SUBNORMALS "global_atomic_add_f32 v1, v0, s[2:3]\n global_load_dword v2, v1, s[2:3]\n s_waitcnt vmcnt(0)"

static void test_limits_of_the_hardware(void) {
  CHECK_GIVES(0, FEW_REGISTERS "v_mov_b32 v15, 0\n v_accvgpr_write_b32 a39, v15\n v_accvgpr_read_b32 v2, a39");
  CHECK_STOPS(EXEC_FAULT, "v16 is used, but the kernel's descriptor asks for only 16",
              FEW_REGISTERS "v_mov_b64 v[15:16], 0");
  CHECK_STOPS(EXEC_FAULT, "a40 is used", FEW_REGISTERS "v_accvgpr_write_b32 a40, v0");
  CHECK_GIVES(0, SCALAR_LOAD(0x1fc));
  CHECK_GIVES(0x5d5d5d5d, "global_store_dword v1, v0, s[2:3]\n s_waitcnt vmcnt(0)\n" SCALAR_LOAD(4));
  CHECK_STOPS(EXEC_FAULT, "misaligned atomic", "ds_add_u32 v1, v0 offset:2");
  CHECK_GIVES(t, ADD_SUBNORMALS);
  CHECK_GIVES_ON("gfx90a", 0, ADD_SUBNORMALS);
  CHECK_GIVES(16, "v_lshl_add_u64 v[2:3], 1, 4, 0");
  CHECK_GIVES(1, "v_lshl_add_u64 v[2:3], 1, 5, 0");
}

static void test_gaps(void) {
  CHECK_STOPS(EXEC_UNRESOLVED, "does not know `v_cubeid_f32`", "v_cubeid_f32 v2, v0, v0, v0");
  CHECK_STOPS(EXEC_UNRESOLVED, "does not know `mul:2`", "v_add_f32_e64 v2, v0, v0 mul:2");
  CHECK_STOPS(EXEC_UNRESOLVED, "`nowhere` is not defined", "s_branch nowhere");
  CHECK_STOPS(EXEC_UNRESOLVED, "combination of operands", "v_mfma_f32_4x4x1_16b_f32 a[0:63], v0, v0, 0");
  CHECK_GIVES(1, "v_mov_b32 v2, 1\n s_branch .L1\n v_cubeid_f32 v2, v0, v0, v0\n.L1:");
  CHECK_STOPS(EXEC_FAULT, "trapped", "s_trap 2");
  CHECK_STOPS(EXEC_FAULT, "no code", "s_setpc_b64 s[2:3]");
}

static void test_modifiers(void) {
  CHECK_GIVES(0xffff00ff | t << 8,
              "v_mov_b32 v2, -1\n v_mov_b32_sdwa v2, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD");
  CHECK_GIVES(t < 9 ? 0 : t - 9, "v_sub_u32_e64 v2, v0, 9 clamp");
  CHECK_GIVES(0x4000c400,
              "v_mov_b32 v3, 0x40003c00\n v_pk_mul_f16 v2, v3, 2.0 op_sel:[1,0] op_sel_hi:[0,0] neg_lo:[1,0]");
  CHECK_GIVES(0x40a00000, "v_mov_b32 v3, 0x40003c00\n v_fma_mix_f32 v2, v3, v3, 1.0 op_sel:[1,1,0] op_sel_hi:[1,1,0]");
  CHECK_GIVES(0, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n v_add_f32 v2, v0, v0");
  CHECK_GIVES(4 * t, "s_set_gpr_idx_on 1, gpr_idx(SRC0)\n v_mov_b32 v2, v0\n s_set_gpr_idx_off");
  CHECK_GIVES(t % 64 < 32 ? t : 0, "v_mov_b32 v2, 0\n s_mov_b32 exec_hi, 0\n v_mov_b32 v2, v0\n s_mov_b64 exec, -1");
}

// The sequence that clang emits must round correctly over the whole range, which is the evidence for division.c.
static void test_division(void) {
  static const char body[] =
      "global_load_dword v3, v1, s[2:3]\n global_load_dword v4, v1, s[2:3] offset:512\n s_waitcnt vmcnt(0)\n"
      "v_div_scale_f32 v5, s[4:5], v4, v4, v3\n v_rcp_f32 v6, v5\n s_nop 0\n"
      "v_fma_f32 v7, -v5, v6, 1.0\n v_fmac_f32 v6, v7, v6\n"
      "v_div_scale_f32 v7, vcc, v3, v4, v3\n v_mul_f32 v8, v7, v6\n v_fma_f32 v9, -v5, v8, v7\n v_fmac_f32 v8, v9, v6\n"
      "v_fma_f32 v5, -v5, v8, v7\n v_div_fmas_f32 v5, v5, v6, v8\n v_div_fixup_f32 v2, v5, v4, v3";
  Random random = {1};
  for (int round = 0; round < 500; round++) {
    float operands[2 * THREADS], results[2 * THREADS];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
      operands[i] = (float)number_value(TYPE_f32, random_or_edge(&random, TYPE_f32));
    run(body, memcpy(results, operands, sizeof results), sizeof results);
    size_t i = 0;
    while (i < THREADS &&
           number_bits(TYPE_f32, results[i]) == number_bits(TYPE_f32, operands[i] / operands[THREADS + i]))
      i++;
    CHECK_WITH(i == THREADS, "%a / %a gives %a", operands[i], operands[THREADS + i], results[i]);
  }
}

int main(void) {
  test_waits();
  test_memory();
  test_limits_of_the_hardware();
  test_gaps();
  test_modifiers();
  test_division();
  return finish_checks();
}
