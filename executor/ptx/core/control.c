// Branches, the ways in which a thread ends, and instructions that only affect timing.
#include "executor/ptx/core/core.h"
#include "executor/ptx/parse/decoder.h"

// The scheduler follows the instruction's `target`, and calls no handler.
static Handler *decode_branch(Decoder *decoder) {
  take_modifier(decoder, "uni");
  take_label(decoder, false);
  end_flow(decoder);
  return run_nothing;
}

static void run_indexed_branch(Warp *warp, const Instruction *instruction) {
  const Branch *branch = instruction->details;
  const uint64_t *indices = read_row(warp, &instruction->operands[0]);
  for (LaneMask rest = warp->active; rest;) {
    uint32_t index = indices[__builtin_ctz(rest)];
    if (index >= branch->count)
      warp_fault(warp, __builtin_ctz(rest), "branch to target %u of %u", index, branch->count);
    LaneMask same = 0;
    FOR_LANES(lane, rest) same |= (uint32_t)indices[lane] == index ? lane_bit[lane] : 0;
    jump(warp, same, branch->targets[index]);
    rest &= ~same;
  }
}

static Handler *decode_indexed_branch(Decoder *decoder) {
  require_modifier(decoder, "idx");
  take_modifier(decoder, "uni");
  take_source(decoder, PTX_U32);
  take_label(decoder, true);
  end_flow(decoder);
  return run_indexed_branch;
}

static void run_exit(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  exit_lanes(warp, warp->active);
}

static Handler *decode_exit(Decoder *decoder) {
  end_flow(decoder);
  return run_exit;
}

static void run_trap(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  warp_fault(warp, ANY_LANE, "trap");
}

static Handler *decode_trap(Decoder *decoder) {
  end_flow(decoder);
  return run_trap;
}

static void run_nanosleep(Warp *warp, const Instruction *instruction) {
  machine_of(warp)->clock += (uint32_t)read_row(warp, &instruction->operands[0])[__builtin_ctz(warp->active)];
  note_polling(warp);
}

static Handler *decode_nanosleep(Decoder *decoder) {
  take_source(decoder, take_type(decoder, TYPES(PTX_U32)));
  return run_nanosleep;
}

void run_nothing(Warp *warp, const Instruction *instruction) { (void)warp, (void)instruction; }

static Handler *decode_pmevent(Decoder *decoder) {
  take_modifier(decoder, "mask");
  take_integer(decoder);
  return run_nothing;
}

// Launches never overlap, so the grids that this one depends on have always ended.
static Handler *decode_griddepcontrol(Decoder *decoder) {
  require_choice(decoder, "launch_dependents|wait");
  return run_nothing;
}

static Handler *decode_setmaxnreg(Decoder *decoder) {
  require_choice(decoder, "inc|dec");
  require_modifier(decoder, "sync");
  require_modifier(decoder, "aligned");
  take_type(decoder, TYPES(PTX_U32));
  take_integer(decoder);
  decoder->instruction->convergence = CONVERGENCE_LIVE_LANES;
  return run_nothing;
}

const Opcode control_opcodes[] = {
    {"bra", decode_branch, NULL},
    {"brx", decode_indexed_branch, NULL},
    {"exit", decode_exit, NULL},
    {"trap", decode_trap, NULL},
    {"brkpt", decode_trap, NULL},
    {"nanosleep", decode_nanosleep, NULL},
    {"pmevent", decode_pmevent, NULL},
    {"griddepcontrol", decode_griddepcontrol, NULL},
    {"setmaxnreg", decode_setmaxnreg, NULL},
    {0},
};
