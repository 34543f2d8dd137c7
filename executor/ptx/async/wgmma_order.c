// The fence, commit and wait of wgmma. Results reach their registers at once, because compilers copy and spill
// accumulators that are in flight and ptxas copes with that. Misuse is caught by rules instead: those here, and
// that every operation is waited for with its matrices unchanged (operation.c).
#include "executor/ptx/async/wgmma.h"

static WgmmaState *state_of(const Warp *warp) { return &async_state(warp)->warps[threads_of(warp, 0).wave]; }

static bool starts_with_any(const char *mnemonic, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (!strncmp(mnemonic, *prefixes, strlen(*prefixes))) return true;
  return false;
}

static bool names_accumulator(const Instruction *user, const Instruction *product) {
  unsigned count = ((const Wgmma *)product->details)->accumulator_count;
  for (unsigned i = 0; i < user->operand_count; i++)
    for (unsigned j = 0; j < count && !user->operands[i].is_immediate; j++)
      if (user->operands[i].place == product->operands[j].place) return true;
  return false;
}

// Looks only as far as the code runs straight on.
static void check_no_early_use(Warp *warp, const Instruction *product) {
  static const char *const ends[] = {
      "wgmma.wait_group", "wgmma.mma_async", "bra", "brx", "call", "ret", "exit", "trap", NULL};
  static const char *const copies[] = {"mov", "st.local", "st.param", "st.b", "st.u", "st.f", "st.v", NULL};
  for (const Instruction *next = product + 1; next->mnemonic && !starts_with_any(next->mnemonic, ends); next++)
    if (!starts_with_any(next->mnemonic, copies) && names_accumulator(next, product))
      warp_fault(warp, ANY_LANE, "line %u uses an accumulator before a wgmma.wait_group", next->line);
}

static bool same_shape(const Instruction *first, const Instruction *second) {
  const Wgmma *a = first->details, *b = second->details;
  return a->multiply.shape.n == b->multiply.shape.n && a->multiply.shape.k == b->multiply.shape.k;
}

void check_wgmma_order(Warp *warp, const Instruction *instruction) {
  WgmmaState *state = state_of(warp);
  if (!state->fenced) warp_fault(warp, ANY_LANE, "no wgmma.fence comes before the first wgmma.mma_async");
  const Instruction *last = state->last_issued;
  if (last && !same_shape(last, instruction) && last->operands[0].place == instruction->operands[0].place)
    warp_fault(warp, ANY_LANE, "no wgmma.fence comes between two shapes that share their accumulators");
  state->last_issued = instruction;
  check_no_early_use(warp, instruction);
}

static void run_fence(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  if ((warp->index | (WARPGROUP_WARPS - 1)) >= machine_of(warp)->block_warps)
    warp_fault(warp, ANY_LANE, "wgmma needs a whole warpgroup of 128 threads");
  state_of(warp)->fenced = true;
  state_of(warp)->last_issued = NULL;
}

static void run_commit(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  commit_group(warp, TRACK_WGMMA_GROUP);
}

static WgmmaState *warpgroup_of(const Warp *warp) { return state_of(warp) - warp->index % WARPGROUP_WARPS; }

// A group belongs to the whole warpgroup, so a wait ends only when all four warps have done their part.
static LaneMask resume_wait(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  WgmmaState *warpgroup = warpgroup_of(warp);
  for (unsigned i = 0; i < WARPGROUP_WARPS; i++)
    if (warpgroup[i].waits < state_of(warp)->waits) return 0;
  race_acquire(races_of(warp), threads_of(warp, warp->active), &warpgroup->order);
  return warp->active;
}

static void run_wait(Warp *warp, const Instruction *instruction) {
  if (!state_of(warp)->fenced) return;
  wait_for_groups(warp, TRACK_WGMMA_GROUP, *(const uint64_t *)instruction->details, false);
  race_release(races_of(warp), threads_of(warp, lane_bit[0]), &warpgroup_of(warp)->order);
  state_of(warp)->waits++;
  park(warp, resume_wait);
}

Handler *decode_wgmma_control(Decoder *decoder) {
  static Handler *const handlers[] = {run_fence, run_commit, run_wait};
  require_whole_warp(decoder);
  Handler *handler = handlers[require_choice(decoder, "fence|commit_group|wait_group")];
  if (handler == run_wait) *(uint64_t *)new_details(decoder, sizeof(uint64_t)) = take_integer(decoder);
  return handler;
}
