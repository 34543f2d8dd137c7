// Each rule on wait states, at its edge: the pair of instructions must run with so many between them, and fault with
// one fewer.
#include "tests/c/amdgcn_kernel.h"

#define WRITE_V4 "v_mov_b32 v4, 0"
#define WRITE_A0 "v_accvgpr_write_b32 a0, v0"
#define READ_A0 "v_accvgpr_read_b32 v4, a0"
#define STORE_A0 "global_store_dword v1, a0, s[2:3]"
#define WRITE_S4 "v_readfirstlane_b32 s4, v9"
#define WIDE_STORE "scratch_store_dwordx3 off, v[4:6], off"
#define DOT(sum, factor) "v_dot4_i32_i8 v4, " factor ", v0, " sum
#define HALVES(shape, sums, addend) "v_mfma_f32_" shape "f16 " sums ", v[4:5], v[6:7], " addend
#define HALVES_4(addend) HALVES("4x4x4", "a[0:3]", addend)
#define HALVES_16(addend) HALVES("16x16x16", "a[0:3]", addend)
#define HALVES_32 HALVES("32x32x4", "a[0:31]", "0")
#define ADDS_TO_A0 HALVES("16x16x16", "a[8:11]", "a[0:3]")
#define MULTIPLIES_A0 "v_mfma_f32_4x4x1f32 a[40:43], a0, v0, 0"
#define SINGLES(addend) "v_mfma_f32_16x16x4f32 a[0:3], v4, v5, " addend
#define DOUBLES_4(addend) "v_mfma_f64_4x4x4f64 a[0:1], v[4:5], v[6:7], " addend
#define DOUBLES_16(addend) "v_mfma_f64_16x16x4f64 a[0:7], v[4:5], v[6:7], " addend
#define SPARSE "v_smfmac_f32_16x16x32_f16 a[0:3], v[10:11], v[12:15], v4"

enum { ABSENT = -1 }; // the architecture lacks one of the instructions
static const char *const architectures[] = {"gfx908", "gfx90a", "gfx942"};

static const struct Pair {
  const char *first, *second;
  int states[COUNT_OF(architectures)];
} pairs[] = {
    {WRITE_S4, "scratch_store_dword off, v0, s4", {5, 5, 5}},
    {WRITE_S4, "v_readlane_b32 s5, v0, s4", {4, 4, 4}},
    {WRITE_S4, "v_writelane_b32 v4, 0, s4", {4, 4, 4}},
    {WRITE_S4, "v_mov_b32 v4, s4", {0, 0, 2}},
    {"s_mov_b32 s4, 0", "v_readlane_b32 s5, v0, s4", {0, 0, 0}},
    {"v_cmp_eq_u32 vcc, 0, v0", "v_div_fmas_f32 v4, v0, v0, v0", {4, 4, 4}},
    {"v_add_co_u32 v4, vcc, 0, v0", "v_addc_co_u32 v5, vcc, 0, v0, vcc", {0, 0, 0}},
    {WRITE_V4, "v_mov_b32_dpp v5, v4 row_shl:1", {2, 2, 2}},
    {"v_swap_b32 v5, v4", "v_readfirstlane_b32 s4, v4", {0, 0, 1}},
    {WIDE_STORE, WRITE_V4, {1, 1, 2}},
    {"scratch_store_dwordx2 off, v[4:5], off", WRITE_V4, {0, 0, 0}},
    {"v_rcp_f32 v4, v0", "v_mov_b32 v5, v4", {0, 0, 1}},
    {"v_rcp_f32 v4, v0", "v_sqrt_f32 v5, v4", {0, 0, 0}},
    {"v_mov_b32_sdwa v4, v0 dst_sel:WORD_1", "v_mov_b32 v5, v4", {0, 0, 1}},
    {DOT("0", "v0"), DOT("v4", "v0"), {0, 0, 0}},
    {DOT("0", "v0"), DOT("0", "v4"), {0, 3, 3}},
    {DOT("0", "v0"), "ds_write_b32 v1, v4", {0, 3, 3}},
    {DOT("0", "v0"), WRITE_V4, {0, 3, 3}},

    {WRITE_V4, HALVES_4("0"), {2, 2, 2}},
    {WRITE_V4, "v_accvgpr_write_b32 a0, v4", {2, 0, 0}},
    {WRITE_A0, HALVES_4("a[0:3]"), {1, 2, 2}},
    {WRITE_A0, MULTIPLIES_A0, {3, 2, 2}},
    {WRITE_A0, READ_A0, {3, 0, 0}},
    {HALVES_4("0"), READ_A0, {4, 5, 5}},
    {HALVES_16("0"), READ_A0, {10, 11, 7}},
    {HALVES_32, READ_A0, {18, 19, 19}},
    {HALVES_16("0"), WRITE_A0, {7, 11, 7}},
    {HALVES_16("0"), STORE_A0, {ABSENT, 11, 7}},
    {HALVES_16("0"), MULTIPLIES_A0, {4, 11, 7}},
    {HALVES_16("0"), HALVES_16("a[0:3]"), {0, 0, 0}},
    {HALVES_16("0"), HALVES_16("a[2:5]"), {2, 8, 5}},
    {HALVES_16("0"), DOUBLES_4("a[0:1]"), {ABSENT, 9, 5}},
    {HALVES_4("0"), HALVES_4("a[0:3]"), {0, 0, 2}},
    {ADDS_TO_A0, WRITE_A0, {5, 7, 3}},
    {SINGLES("0"), READ_A0, {10, 11, 10}},
    {SINGLES("0"), SINGLES("a[2:5]"), {2, 8, 8}},
    {DOUBLES_4("0"), DOUBLES_4("a[0:1]"), {ABSENT, 4, 4}},
    {DOUBLES_4("0"), READ_A0, {ABSENT, 6, 6}},
    {DOUBLES_4("0"), STORE_A0, {ABSENT, 9, 9}},
    {DOUBLES_16("0"), DOUBLES_16("a[0:7]"), {ABSENT, 0, 0}},
    {DOUBLES_16("0"), DOUBLES_16("a[2:9]"), {ABSENT, 9, 9}},
    {DOUBLES_16("0"), READ_A0, {ABSENT, 11, 11}},
    {DOUBLES_16("0"), STORE_A0, {ABSENT, 18, 18}},
    {WRITE_V4, SPARSE, {ABSENT, ABSENT, 2}},
    {SPARSE, SPARSE, {ABSENT, ABSENT, 0}},
    {SPARSE, READ_A0, {ABSENT, ABSENT, 7}},
};

static Ending run_apart(const char *arch, const struct Pair *pair, int states) {
  // One s_nop gives 16 at most, and any other instruction gives one.
  const char *more = states > 16 ? "s_nop 15" : "";
  int rest = states > 16 ? states - 16 : states;
  char *gap = rest > 1 ? format_string("s_nop %d\n v_nop", rest - 2) : format_string("%s", rest ? "s_nop 0" : "");
  char *body = format_string("v_mov_b32 v9, 0\n s_nop 7\n %s\n %s\n %s\n %s", pair->first, more, gap, pair->second);
  Ending ending = run_on(arch, body, (uint32_t[THREADS]){0}, THREADS * sizeof(uint32_t));
  free(body);
  free(gap);
  return ending;
}

static void check_edge(const char *arch, const struct Pair *pair, int states) {
  Ending enough = run_apart(arch, pair, states);
  CHECK_WITH(enough.status == EXEC_OK, "%s: %s", arch, enough.error);
  if (!states) return;
  Ending too_few = run_apart(arch, pair, states - 1);
  CHECK_WITH(too_few.status == EXEC_FAULT && strstr(too_few.error, "too few wait states"), "%s: %s, then %s", arch,
             pair->first, pair->second);
}

static void test_paths(void) {
  CHECK_STOPS(EXEC_FAULT, "too few wait states for s4: 1 of 2 since the v_readfirstlane_b32 at line 8",
              WRITE_S4 "\n s_branch .L1\n s_nop 7\n.L1: v_mov_b32 v2, s4");
  CHECK_GIVES(t / 64 * 64,
              "s_getpc_b64 s[6:7]\n s_add_u32 s6, s6, .L1@rel32@lo+4\n s_addc_u32 s7, s7, .L1@rel32@hi+12\n"
              "v_readfirstlane_b32 s4, v0\n s_setpc_b64 s[6:7]\n.L1: v_mov_b32 v2, s4");
}

int main(void) {
  for (const struct Pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++)
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
      if (pair->states[i] != ABSENT) check_edge(architectures[i], pair, pair->states[i]);
  test_paths();
  return finish_checks();
}
