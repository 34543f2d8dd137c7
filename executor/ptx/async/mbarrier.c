// mbarrier objects. The counts live in a table beside shared memory. The object's own bytes hold a signature, so
// that the use of one that was never initialised, or has been invalidated or overwritten, is a fault.
#include "executor/ptx/async/operation.h"
#include "executor/ptx/parse/decoder.h"

enum { MBARRIER_BYTES = 8, MAX_COUNT = (1 << 20) - 1, STATE_PHASE_SHIFT = 32 };
enum { FIRST_PHASE = 0x3c3c3c3c }; // even, and far from what a made-up state would hold
#define SIGNATURE UINT64_C(0x7265697272616226)

typedef struct {
  Space space;
  bool relaxed, may_be_remote;
  bool drops, expects, must_not_complete, counted; // for arrive
  bool completes;                                  // for expect_tx and complete_tx
  bool by_parity;                                  // for the waits
  bool increments;                                 // for cp.async.mbarrier.arrive
} MbarrierForm;

static uint8_t *mbarrier_bytes(Warp *warp, int lane, Access access, uint64_t address) {
  access.size = MBARRIER_BYTES;
  uint8_t *bytes = access_lane(warp, &access, lane, address);
  if (!is_shared_memory(warp, bytes)) warp_fault(warp, lane, "an mbarrier must be in shared memory");
  return bytes;
}

static Mbarrier *valid_mbarrier(Warp *warp, int lane, const uint8_t *bytes) {
  Mbarrier *barrier = map_find(&async_state(warp)->mbarriers, (const void *)&bytes, sizeof bytes);
  if (!barrier || memcmp(bytes, &barrier->signature, MBARRIER_BYTES) != 0)
    warp_fault(warp, lane, "there is no valid mbarrier at this address");
  return barrier;
}

Mbarrier *find_mbarrier(Warp *warp, int lane, Space space, uint64_t address) {
  return valid_mbarrier(warp, lane, mbarrier_bytes(warp, lane, (Access){.space = space, .strong = true}, address));
}

// A generic address can lead to another block, where few operations may follow it.
static uint64_t mbarrier_address(Warp *warp, const Instruction *instruction, unsigned operand, int lane) {
  const MbarrierForm *form = instruction->details;
  uint64_t address = lane_address(warp, &instruction->operands[operand], lane);
  if (!form->may_be_remote && space_of_generic(warp, to_generic(warp, form->space, address)) == SPACE_CLUSTER)
    warp_fault(warp, lane, "this operation needs an mbarrier of the thread's own block");
  return address;
}

static Mbarrier *operand_mbarrier(Warp *warp, const Instruction *instruction, unsigned operand, int lane) {
  const MbarrierForm *form = instruction->details;
  return find_mbarrier(warp, lane, form->space, mbarrier_address(warp, instruction, operand, lane));
}

static int32_t read_count(Warp *warp, const PtxOperand *operand, int lane, uint32_t least) {
  uint32_t count = lane_value(warp, operand, lane);
  if (count < least || count > MAX_COUNT) warp_fault(warp, lane, "the count %u is out of range for an mbarrier", count);
  return (int32_t)count;
}

// Returns whether that completed the phase.
static bool update(Warp *warp, int lane, Mbarrier *barrier, int32_t arrivals, int32_t transactions) {
  machine_of(warp)->changes++;
  barrier->pending -= arrivals;
  barrier->transactions += transactions;
  if (barrier->pending < 0) warp_fault(warp, lane, "more arrivals than the mbarrier's phase expects");
  if (barrier->transactions > MAX_COUNT || barrier->transactions < -MAX_COUNT)
    warp_fault(warp, lane, "the mbarrier's transaction count is out of range");
  if (barrier->pending || barrier->transactions) return false;
  barrier->phase++;
  barrier->pending = barrier->expected;
  race_merge(races_of(warp), &barrier->completed, &barrier->arrivals);
  return true;
}

void track_with_mbarrier(Operation *operation, Mbarrier *barrier) {
  operation->barrier = barrier;
  barrier->operation_count++;
  race_release(races_of(operation->warp), threads_of(operation->warp, lane_bit[operation->lane]), &barrier->arrivals);
}

static void complete_earlier_copies(const AsyncState *state, const Operation *arrival) {
  for (Operation **earlier = state->operations.items; *earlier != arrival; earlier++)
    if ((*earlier)->tracking == TRACK_COPY_GROUP && (*earlier)->warp == arrival->warp &&
        (*earlier)->lane == arrival->lane && !(*earlier)->complete)
      complete_operation(*earlier);
}

// Completes the barrier's operations, but no more than its phase needs.
static void make_progress(Warp *warp, int lane, Mbarrier *barrier) {
  if (!barrier->operation_count) return;
  AsyncState *state = async_state(warp);
  bool phase_ended = false;
  for (size_t i = 0; i < state->operations.count && !phase_ended; i++) {
    Operation *operation = state->operations.items[i];
    if (operation->barrier != barrier) continue;
    bool arrives = operation->tracking == TRACK_ARRIVAL;
    if (arrives) complete_earlier_copies(state, operation);
    complete_operation(operation);
    barrier->operation_count--;
    phase_ended = update(warp, lane, barrier, arrives, -(int32_t)operation->bytes);
  }
  drop_completed_operations(state);
}

static uint8_t *bytes_to_replace(Warp *warp, const Instruction *instruction, int lane, bool initializes) {
  const MbarrierForm *form = instruction->details;
  Access write = {.space = form->space, .writes = true, .initializes = initializes};
  return mbarrier_bytes(warp, lane, write, mbarrier_address(warp, instruction, 0, lane));
}

// An earlier object at the same address is reused, unless an operation still reports to it.
static Mbarrier *blank_mbarrier(Warp *warp, const uint8_t *bytes) {
  Arena *arena = &warp->block->cluster->arena;
  Mbarrier **slot = (Mbarrier **)map_slot(&async_state(warp)->mbarriers, arena, (const void *)&bytes, sizeof bytes);
  if (!*slot || (*slot)->operation_count) *slot = arena_allocate(arena, sizeof **slot);
  race_reset(races_of(warp), &(*slot)->arrivals);
  race_reset(races_of(warp), &(*slot)->completed);
  return *slot;
}

static void run_init(Warp *warp, const Instruction *instruction) {
  FOR_LANES(lane, warp->active) {
    uint8_t *bytes = bytes_to_replace(warp, instruction, lane, true);
    int32_t count = read_count(warp, &instruction->operands[1], lane, 1);
    Mbarrier barrier = {.signature = SIGNATURE, .expected = count, .pending = count, .phase = FIRST_PHASE};
    *blank_mbarrier(warp, bytes) = barrier;
    memcpy(bytes, &barrier.signature, MBARRIER_BYTES);
  }
}

static void run_invalidate(Warp *warp, const Instruction *instruction) {
  FOR_LANES(lane, warp->active) {
    uint8_t *bytes = bytes_to_replace(warp, instruction, lane, false);
    valid_mbarrier(warp, lane, bytes);
    memset(bytes, UNINITIALIZED_BYTE, MBARRIER_BYTES);
  }
}

static void run_arrive(Warp *warp, const Instruction *instruction) {
  const MbarrierForm *form = instruction->details;
  Row states = {0};
  FOR_LANES(lane, warp->active) {
    Mbarrier *barrier = operand_mbarrier(warp, instruction, 1, lane);
    int32_t count = form->counted ? read_count(warp, &instruction->operands[2], lane, !form->expects) : 1;
    int32_t arrivals = form->expects ? 1 : count;
    states[lane] = (uint64_t)barrier->phase << STATE_PHASE_SHIFT | (uint32_t)barrier->pending;
    (form->relaxed ? race_relaxed_write : race_release)(races_of(warp), threads_of(warp, lane_bit[lane]),
                                                        &barrier->arrivals);
    if (form->drops) barrier->expected -= arrivals;
    if (update(warp, lane, barrier, arrivals, form->expects ? count : 0) && form->must_not_complete)
      warp_fault(warp, lane, "an arrival with .noComplete completed the phase");
  }
  write_row(warp, &instruction->operands[0], states);
}

static void run_transactions(Warp *warp, const Instruction *instruction) {
  const MbarrierForm *form = instruction->details;
  FOR_LANES(lane, warp->active) {
    int32_t count = read_count(warp, &instruction->operands[1], lane, 0);
    update(warp, lane, operand_mbarrier(warp, instruction, 0, lane), 0, form->completes ? -count : count);
  }
}

static void run_copy_arrive(Warp *warp, const Instruction *instruction) {
  const MbarrierForm *form = instruction->details;
  FOR_LANES(lane, warp->active) {
    Mbarrier *barrier = operand_mbarrier(warp, instruction, 0, lane);
    barrier->pending += form->increments;
    track_with_mbarrier(begin_operation(warp, lane, TRACK_ARRIVAL), barrier);
  }
}

static bool has_completed(Warp *warp, const Instruction *instruction, int lane, const Mbarrier *barrier) {
  uint64_t operand = lane_value(warp, &instruction->operands[2], lane);
  if (((const MbarrierForm *)instruction->details)->by_parity) return (operand ^ barrier->phase) & 1;
  uint32_t age = barrier->phase - (uint32_t)(operand >> STATE_PHASE_SHIFT);
  if (age > 1) warp_fault(warp, lane, "the state is from neither the mbarrier's current phase nor the one before");
  return age;
}

// Progress comes after the answer, so a thread that does not test again finds nothing done.
static void run_wait(Warp *warp, const Instruction *instruction) {
  const MbarrierForm *form = instruction->details;
  Mbarrier *barriers[WARP_SIZE];
  LaneMask passed = 0;
  FOR_LANES(lane, warp->active) {
    barriers[lane] = operand_mbarrier(warp, instruction, 1, lane);
    if (has_completed(warp, instruction, lane, barriers[lane])) passed |= lane_bit[lane];
  }
  const Mbarrier *previous = NULL;
  FOR_LANES(lane, warp->active) {
    if (passed & lane_bit[lane]) {
      (form->relaxed ? race_relaxed_read : race_acquire)(races_of(warp), threads_of(warp, lane_bit[lane]),
                                                         &barriers[lane]->completed);
    } else if (barriers[lane] != previous) {
      make_progress(warp, lane, barriers[lane]);
      previous = barriers[lane];
      note_polling(warp);
    }
  }
  write_predicate(warp, &instruction->operands[0], passed);
}

static void run_pending_count(Warp *warp, const Instruction *instruction) {
  const uint64_t *states = read_row(warp, &instruction->operands[1]);
  WRITE_LANES(warp, &instruction->operands[0], lane, (uint32_t)states[lane]);
}

// Scopes are not told apart, as in core/ordering.c.
static MbarrierForm *begin_mbarrier(Decoder *decoder) {
  MbarrierForm *form = new_details(decoder, sizeof *form);
  form->space = take_space(decoder);
  form->relaxed = take_choice(decoder, "relaxed|release|acquire", -1) == 0;
  take_choice(decoder, "cta|cluster", 0);
  take_type(decoder, TYPES(PTX_B64));
  return form;
}

Handler *decode_mbarrier_init(Decoder *decoder) {
  begin_mbarrier(decoder);
  take_address(decoder);
  if (require_choice(decoder, "init|inval")) return run_invalidate;
  take_source(decoder, PTX_U32);
  return run_init;
}

Handler *decode_mbarrier_arrive(Decoder *decoder) {
  MbarrierForm *form = begin_mbarrier(decoder);
  form->drops = require_choice(decoder, "arrive|arrive_drop");
  form->expects = take_modifier(decoder, "expect_tx");
  form->must_not_complete = take_modifier(decoder, "noComplete");
  form->may_be_remote = peek_term(decoder) && peek_term(decoder)->kind == TERM_SINK; // no state comes back;
  take_destination(decoder, PTX_B64);
  take_address(decoder);
  form->counted = form->expects || operands_left(decoder);
  if (form->counted) take_source(decoder, PTX_U32);
  return run_arrive;
}

Handler *decode_mbarrier_transactions(Decoder *decoder) {
  MbarrierForm *form = begin_mbarrier(decoder);
  form->may_be_remote = true;
  form->completes = require_choice(decoder, "expect_tx|complete_tx");
  take_address(decoder);
  take_source(decoder, PTX_U32);
  return run_transactions;
}

Handler *decode_mbarrier_wait(Decoder *decoder) {
  MbarrierForm *form = begin_mbarrier(decoder);
  bool may_suspend = require_choice(decoder, "test_wait|try_wait");
  form->by_parity = take_modifier(decoder, "parity");
  take_destination(decoder, PTX_PRED);
  take_address(decoder);
  take_source(decoder, form->by_parity ? PTX_U32 : PTX_B64);
  if (may_suspend && operands_left(decoder)) take_source(decoder, PTX_U32);
  return run_wait;
}

Handler *decode_mbarrier_pending_count(Decoder *decoder) {
  require_modifier(decoder, "pending_count");
  take_destination(decoder, PTX_U32);
  take_source(decoder, take_type(decoder, TYPES(PTX_B64)));
  return run_pending_count;
}

Handler *decode_copy_arrive(Decoder *decoder) {
  require_modifier(decoder, "async");
  require_modifier(decoder, "mbarrier");
  require_modifier(decoder, "arrive");
  begin_mbarrier(decoder)->increments = !take_modifier(decoder, "noinc");
  take_address(decoder);
  return run_copy_arrive;
}
