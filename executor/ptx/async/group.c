// Completion by groups. An operation counts the commits that its thread has made since, which says how many newer
// groups there are; so a thread needs no state of its own.
#include "executor/ptx/async/operation.h"

static bool belongs_to(const Operation *operation, const Warp *warp, Tracking tracking) {
  return operation->warp == warp && operation->tracking == tracking && warp->active & lane_bit[operation->lane];
}

void commit_group(Warp *warp, Tracking tracking) {
  AsyncState *state = async_state(warp);
  for (size_t i = 0; i < state->operations.count; i++)
    state->operations.items[i]->commits += belongs_to(state->operations.items[i], warp, tracking);
}

// The accesses could have happened at any time up to the wait, so other threads must be ordered after that.
static void record_accesses(Warp *warp, const Operation *operation) {
  for (size_t i = 0; i < operation->pieces.count; i++) {
    const Piece *piece = &operation->pieces.items[i];
    LaneMask lane = lane_bit[operation->lane];
    check_for_race(warp, &(Access){.size = piece->size}, lane, piece->from, false);
    check_for_race(warp, &(Access){.size = piece->size, .writes = true}, lane, piece->to, false);
  }
}

// Nothing orders the operations that one wait covers, so they end in the order that their author least expects.
void wait_for_groups(Warp *warp, Tracking tracking, uint64_t groups_left, bool only_reads) {
  AsyncState *state = async_state(warp);
  for (size_t i = state->operations.count; i-- > 0;) {
    Operation *operation = state->operations.items[i];
    if (!belongs_to(operation, warp, tracking) || operation->commits <= groups_left) continue;
    if (!operation->data) record_accesses(warp, operation);
    (only_reads ? read_source : complete_operation)(operation);
  }
  drop_completed_operations(state);
}

typedef struct {
  Tracking tracking;
  bool commits, only_reads;
  uint64_t groups_left;
} GroupControl;

static void run_commit_group(Warp *warp, const Instruction *instruction) {
  commit_group(warp, ((const GroupControl *)instruction->details)->tracking);
}

static void run_wait_group(Warp *warp, const Instruction *instruction) {
  const GroupControl *control = instruction->details;
  if (control->commits) commit_group(warp, control->tracking);
  wait_for_groups(warp, control->tracking, control->groups_left, control->only_reads);
}

static GroupControl *begin_group_control(Decoder *decoder) {
  GroupControl *control = new_details(decoder, sizeof *control);
  require_modifier(decoder, "async");
  control->tracking = take_modifier(decoder, "bulk") ? TRACK_BULK_GROUP : TRACK_COPY_GROUP;
  return control;
}

Handler *decode_commit_group(Decoder *decoder) {
  begin_group_control(decoder);
  require_modifier(decoder, "commit_group");
  return run_commit_group;
}

Handler *decode_wait_group(Decoder *decoder) {
  GroupControl *control = begin_group_control(decoder);
  control->commits = require_choice(decoder, "wait_group|wait_all");
  if (!control->commits) control->groups_left = take_integer(decoder);
  if (control->tracking == TRACK_BULK_GROUP) control->only_reads = take_modifier(decoder, "read");
  return run_wait_group;
}
