// Independent thread scheduling within one warp.
//
// Of the paths that are ready, the one furthest behind runs (parse/order.c), until it catches up with another and
// merges with it. That only keeps lanes together: nothing depends on it, since a collective waits for its lanes.
// A path that keeps looping yields to the others, so a thread that spins cannot starve the one it waits for.
#include "executor/ptx/machine.h"

// In loop iterations. One that polls memory costs more, but not everything: a compare-and-swap loop that is about
// to succeed should not fall behind the rest of its warp.
enum { TURN_LENGTH = 1 << 16, POLLING_COST = TURN_LENGTH / 64 };

#define FOR_PATHS(path, state) for (Path *path = (state)->paths; path < (state)->paths + (state)->path_count; path++)

static void add_path(WarpState *state, Path added) {
  if (!added.lanes) return;
  FOR_PATHS(path, state) {
    if (path->next != added.next || path->frame != added.frame || path->status != added.status) continue;
    path->lanes |= added.lanes;
    return;
  }
  state->paths[state->path_count++] = added;
}

static Path remove_path(WarpState *state, Path *path) {
  Path removed = *path;
  *path = state->paths[--state->path_count];
  return removed;
}

void divert(Warp *warp, Path path) {
  WarpState *state = warp->state;
  state->running.lanes &= ~path.lanes;
  state->rank_limit = 0;
  add_path(state, path);
}

static bool turn_is_over(Warp *warp) {
  WarpState *state = warp->state;
  count_step(warp);
  state->turn_left -= !state->polled ? 1 : state->path_count ? POLLING_COST : POLLING_COST * 2;
  state->polled = false;
  if (state->turn_left > 0) return false;
  state->turn_left = TURN_LENGTH;
  return true;
}

void jump(Warp *warp, LaneMask lanes, const Instruction *target) {
  WarpState *state = warp->state;
  bool yields = target->rank <= warp->instruction->rank && turn_is_over(warp);
  if (lanes == state->running.lanes && !yields)
    state->running.next = target;
  else
    divert(warp, (Path){lanes, yields ? PATH_YIELDED : PATH_READY, state->running.frame, target, NULL});
}

void park(Warp *warp, Resume *resume) {
  LaneMask lanes = warp->active;
  lanes &= ~resume(warp, warp->instruction);
  warp->state->rank_limit = 0; // other paths may have been waiting for these lanes
  divert(warp, (Path){lanes, PATH_PARKED, warp->state->running.frame, warp->instruction, resume});
}

void exit_lanes(Warp *warp, LaneMask lanes) {
  WarpState *state = warp->state;
  for (Frame *frame = state->running.frame, *caller; frame; frame = caller) {
    caller = frame->caller;
    leave_frame(warp, frame, lanes);
  }
  state->running.lanes &= ~lanes;
  state->rank_limit = 0;
  state->live &= ~lanes;
  Block *block = warp->block;
  race_release(races_of(warp), threads_of(warp, lanes), &block->exits); // an exit counts as reaching each barrier
  if (!state->live && !--block->live_warps) block->cluster->live_blocks--;
}

static void switch_to(Warp *warp, const Path *path) {
  warp->state->running = *path;
  warp->registers = path->frame->registers;
  warp->active = path->lanes;
  warp->instruction = path->next;
}

static bool has_gathered(Warp *warp) {
  if (warp->instruction->convergence == CONVERGENCE_WHOLE_WARP && warp->state->live != ALL_LANES)
    report_partial_warp(warp);
  return warp->active == warp->state->live;
}

// Makes ready whatever has stopped waiting.
static void wake_paths(Warp *warp) {
  WarpState *state = warp->state;
  for (unsigned i = state->path_count; i-- > 0;) {
    Path *path = &state->paths[i];
    if (path->status != PATH_GATHERING && path->status != PATH_PARKED) continue;
    switch_to(warp, path);
    Path woken = {.frame = path->frame, .next = path->next + (path->status == PATH_PARKED)};
    if (path->status == PATH_PARKED)
      woken.lanes = path->lanes & path->resume(warp, path->next);
    else if (has_gathered(warp))
      woken.lanes = path->lanes;
    path->lanes &= ~woken.lanes;
    if (!path->lanes) remove_path(state, path);
    add_path(state, woken);
  }
}

// Where a path is, as seen from one of the frames that it is in.
typedef struct {
  const Frame *frame;
  uint32_t rank;
  bool inside_call;
} Position;

static Position position_of(const Path *path) { return (Position){path->frame, path->next->rank, false}; }

static Position in_caller(Position position) {
  return (Position){position.frame->caller, position.frame->call->rank, true};
}

static bool is_behind(Position a, Position b) {
  while (a.frame != b.frame) {
    if (a.frame->depth > b.frame->depth)
      a = in_caller(a);
    else
      b = in_caller(b);
  }
  return a.rank != b.rank ? a.rank < b.rank : !a.inside_call && b.inside_call;
}

static Path *furthest_behind(WarpState *state) {
  Path *found = NULL;
  FOR_PATHS(path, state) {
    if (path->status == PATH_READY && (!found || is_behind(position_of(path), position_of(found)))) found = path;
  }
  return found;
}

// The rank at which the running path will have caught up with another that is ready.
static uint32_t catch_up_rank(WarpState *state) {
  uint32_t limit = UINT32_MAX;
  FOR_PATHS(path, state) {
    if (path->status != PATH_READY) continue;
    Position position = position_of(path);
    while (position.frame->depth > state->running.frame->depth) position = in_caller(position);
    uint32_t rank = position.rank + position.inside_call;
    if (position.frame == state->running.frame && rank < limit) limit = rank;
  }
  return limit;
}

static void run_path(Warp *warp) {
  WarpState *state = warp->state;
  Path *path = &state->running;
  do {
    Instruction *instruction = (Instruction *)path->next++;
    warp->instruction = instruction;
    warp->active = instruction->guarded ? path->lanes & read_predicate(warp, &instruction->guard) : path->lanes;
    if (!warp->active) continue;
    if (instruction->convergence && !has_gathered(warp)) {
      divert(warp, (Path){warp->active, PATH_GATHERING, path->frame, instruction, NULL});
      continue;
    }
    instruction->executed = true;
    instruction->run(warp, instruction);
  } while (path->lanes && path->next->rank < state->rank_limit);
  add_path(state, *path);
}

static void begin_turn(WarpState *state) {
  state->turn_left = TURN_LENGTH;
  for (unsigned i = state->path_count; i-- > 0;) {
    if (state->paths[i].status != PATH_YIELDED) continue;
    Path path = remove_path(state, &state->paths[i]);
    path.status = PATH_READY;
    add_path(state, path);
  }
}

bool run_warp(Warp *warp) {
  WarpState *state = warp->state;
  begin_turn(state);
  for (bool ran = false;; ran = true) {
    wake_paths(warp);
    Path *next = furthest_behind(state);
    if (!next) return ran;
    switch_to(warp, next);
    remove_path(state, next);
    state->rank_limit = catch_up_rank(state);
    run_path(warp);
  }
}
