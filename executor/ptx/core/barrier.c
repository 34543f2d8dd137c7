// Barriers for a block and for a cluster. A block's barrier counts warps: a warp arrives once all its live lanes
// have. Threads that exit stop being expected, so parked lanes check for completion each time that they are asked.
#include "executor/ptx/core/core.h"

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_POPC, BARRIER_AND, BARRIER_OR } BarrierKind;

typedef struct {
  BarrierKind kind;
  unsigned number_operand;
  bool has_count; // in the operand after the number
} BarrierForm;

static uint32_t uniform_operand(Warp *warp, const PtxOperand *operand) {
  const uint64_t *values = read_row(warp, operand);
  uint32_t value = values[__builtin_ctz(warp->active)];
  if (operand->is_immediate) return value;
  FOR_LANES(lane, warp->active) {
    if ((uint32_t)values[lane] != value) warp_fault(warp, lane, "the lanes of a warp disagree on a barrier's operand");
  }
  return value;
}

static unsigned barrier_number(Warp *warp, const Instruction *instruction) {
  const BarrierForm *form = instruction->details;
  uint32_t number = uniform_operand(warp, &instruction->operands[form->number_operand]);
  if (number >= BARRIER_COUNT) warp_fault(warp, ANY_LANE, "there is no barrier %u", number);
  return number;
}

static unsigned expected_warps(Warp *warp, const Instruction *instruction) {
  const BarrierForm *form = instruction->details;
  uint32_t threads = form->has_count ? uniform_operand(warp, &instruction->operands[form->number_operand + 1]) : 0;
  if (threads % WARP_SIZE)
    warp_fault(warp, ANY_LANE, "a barrier for %u threads, which is not a number of warps", threads);
  return threads / WARP_SIZE;
}

static void arrive_as_warp(Warp *warp, const Instruction *instruction, Barrier *barrier) {
  const BarrierForm *form = instruction->details;
  WarpState *state = warp->state;
  unsigned expected = state->barrier_warps, all = machine_of(warp)->block_warps;
  if (barrier->arrived_warps &&
      (expected ? expected : all) != (barrier->expected_warps ? barrier->expected_warps : all))
    warp_fault(warp, ANY_LANE, "warps disagree on how many threads a barrier expects");
  if (barrier->arrived_warps && barrier->reduces != (form->kind >= BARRIER_POPC))
    warp_fault(warp, ANY_LANE, "only some of the warps at a barrier ask for a reduction");
  barrier->reduces = form->kind >= BARRIER_POPC;
  barrier->expected_warps = expected;
  barrier->arrived_warps++;
  barrier->voter_count += __builtin_popcount(state->live);
  barrier->true_count += __builtin_popcount(state->barrier_votes & state->live);
  race_release(races_of(warp), threads_of(warp, state->live), &barrier->order);
  if (form->kind == BARRIER_ARRIVE)
    state->past_barrier = state->live;
  else
    barrier->waiting_warps |= 1U << warp->index;
}

static void complete_barrier(Block *block, Barrier *barrier) {
  RaceDetector *races = block->cluster->races;
  if (!barrier->expected_warps) race_merge(races, &barrier->order, &block->exits);
  FOR_LANES(index, barrier->waiting_warps) {
    Warp *warp = &block->warps[index];
    warp->state->past_barrier = warp->state->live;
    warp->state->barrier_true_count = barrier->true_count;
    warp->state->barrier_voter_count = barrier->voter_count;
    race_acquire(races, threads_of(warp, warp->state->live), &barrier->order);
  }
  if (!barrier->expected_warps && block->machine->cluster_blocks == 1) race_forget_accesses(races);
  race_reset(races, &barrier->order);
  *barrier = (Barrier){0};
}

static void write_reduction(Warp *warp, const Instruction *instruction) {
  const BarrierForm *form = instruction->details;
  uint32_t count = warp->state->barrier_true_count;
  bool holds = form->kind == BARRIER_AND ? count == warp->state->barrier_voter_count : count != 0;
  if (form->kind == BARRIER_POPC)
    WRITE_LANES(warp, &instruction->operands[0], lane, count);
  else
    write_predicate(warp, &instruction->operands[0], holds ? ALL_LANES : 0);
}

static LaneMask resume_barrier(Warp *warp, const Instruction *instruction) {
  const BarrierForm *form = instruction->details;
  WarpState *state = warp->state;
  unsigned number = barrier_number(warp, instruction);
  Barrier *barrier = &warp->block->barriers[number];
  if (state->at_barrier[number] == state->live) {
    state->at_barrier[number] = 0;
    arrive_as_warp(warp, instruction, barrier);
  }
  if (barrier->arrived_warps >= (barrier->expected_warps ? barrier->expected_warps : warp->block->live_warps))
    complete_barrier(warp->block, barrier);
  LaneMask passing = warp->active &= state->past_barrier;
  state->past_barrier &= ~passing;
  if (form->kind >= BARRIER_POPC) write_reduction(warp, instruction);
  return passing;
}

static void run_barrier(Warp *warp, const Instruction *instruction) {
  const BarrierForm *form = instruction->details;
  WarpState *state = warp->state;
  LaneMask votes =
      form->kind >= BARRIER_POPC ? read_predicate(warp, &instruction->operands[instruction->operand_count - 1]) : 0;
  state->barrier_votes = (state->barrier_votes & ~warp->active) | (votes & warp->active);
  LaneMask *arrived = &state->at_barrier[barrier_number(warp, instruction)];
  unsigned expected = expected_warps(warp, instruction);
  if (*arrived && expected != state->barrier_warps)
    warp_fault(warp, ANY_LANE, "the lanes of a warp disagree on a barrier's thread count");
  state->barrier_warps = expected;
  *arrived |= warp->active;
  park(warp, resume_barrier);
}

static Handler *take_barrier(Decoder *decoder, bool aligned) {
  BarrierForm *form = new_details(decoder, sizeof *form);
  take_modifier(decoder, "cta");
  form->kind = require_choice(decoder, "sync|arrive|red");
  bool reduces = form->kind >= BARRIER_POPC;
  if (reduces) {
    form->kind += require_choice(decoder, "popc|and|or");
    form->number_operand = 1;
    take_destination(decoder, take_type(decoder, TYPES(form->kind == BARRIER_POPC ? PTX_U32 : PTX_PRED)));
  }
  take_source(decoder, PTX_U32);
  form->has_count = form->kind == BARRIER_ARRIVE || operands_left(decoder) > reduces;
  if (form->has_count) take_source(decoder, PTX_U32);
  if (reduces) take_source(decoder, PTX_PRED);
  if (aligned) decoder->instruction->convergence = CONVERGENCE_LIVE_LANES;
  return run_barrier;
}

static Handler *decode_bar(Decoder *decoder) { return take_barrier(decoder, true); }
static Handler *decode_barrier(Decoder *decoder) { return take_barrier(decoder, take_modifier(decoder, "aligned")); }

static void complete_cluster_barrier_if_full(Warp *warp) {
  const Machine *machine = machine_of(warp);
  Cluster *cluster = warp->block->cluster;
  Warp *first = cluster->blocks->warps, *end = first + machine->cluster_blocks * machine->block_warps;
  for (const Warp *other = first; other < end; other++)
    if (other->state->live & ~other->state->at_cluster_barrier) return;
  for (Warp *other = first; other < end; other++) {
    other->state->past_cluster_barrier = other->state->at_cluster_barrier;
    other->state->at_cluster_barrier = 0;
  }
  for (unsigned rank = 0; rank < machine->cluster_blocks; rank++)
    race_merge(cluster->races, &cluster->barrier_arrivals, &cluster->blocks[rank].exits);
  race_merge(cluster->races, &cluster->barrier_passed, &cluster->barrier_arrivals);
  race_reset(cluster->races, &cluster->barrier_arrivals);
}

static void run_cluster_arrive(Warp *warp, const Instruction *instruction) {
  const Ordering *ordering = instruction->details;
  WarpState *state = warp->state;
  LaneMask again = warp->active & (state->at_cluster_barrier | state->past_cluster_barrier);
  if (again) warp_fault(warp, __builtin_ctz(again), "a second arrival at the cluster's barrier, with no wait between");
  state->at_cluster_barrier |= warp->active;
  (ordering->releases ? race_release : race_relaxed_write)(races_of(warp), threads_of(warp, warp->active),
                                                           &warp->block->cluster->barrier_arrivals);
  complete_cluster_barrier_if_full(warp);
}

static LaneMask resume_cluster_wait(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  WarpState *state = warp->state;
  if (warp->active & state->at_cluster_barrier) complete_cluster_barrier_if_full(warp);
  LaneMask passing = warp->active & state->past_cluster_barrier;
  state->past_cluster_barrier &= ~passing;
  race_acquire(races_of(warp), threads_of(warp, passing), &warp->block->cluster->barrier_passed);
  return passing;
}

static void run_cluster_wait(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  park(warp, resume_cluster_wait);
}

static Handler *decode_cluster_barrier(Decoder *decoder) {
  require_modifier(decoder, "cluster");
  if (take_modifier(decoder, "aligned")) decoder->instruction->convergence = CONVERGENCE_LIVE_LANES;
  if (require_choice(decoder, "arrive|wait")) {
    take_modifier(decoder, "acquire");
    return run_cluster_wait;
  }
  Ordering *ordering = new_details(decoder, sizeof *ordering);
  ordering->releases = take_choice(decoder, "release|relaxed", 0) == 0;
  return run_cluster_arrive;
}

const Opcode barrier_opcodes[] = {
    {"bar", decode_bar, NULL}, {"barrier", decode_barrier, NULL}, {"barrier", decode_cluster_barrier, NULL}, {0}};
