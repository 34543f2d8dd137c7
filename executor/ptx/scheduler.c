// Independent thread scheduling within one warp.
//
// Of the paths that are ready, the one furthest behind runs (parse/order.c), until it catches up with another and
// merges with it. That only keeps lanes together: nothing depends on it, since a collective waits for its lanes.
// A path that keeps looping yields to the others, so a thread that spins cannot starve the one it waits for.
#include "executor/ptx/machine.h"

// In loop iterations. One that polls memory costs more, but not everything: a compare-and-swap loop that is about
// to succeed should not fall behind the rest of its warp.
enum { TURN_LENGTH = 1 << 16, POLLING_COST = TURN_LENGTH / 64 };

// Where a path is, as seen from one of the frames that it is in.
typedef struct {
  const Frame *frame;
  uint32_t rank;
  uint32_t callee; // the address of the function that it has entered from there, or 0
} Position;

static Position position_of(const Path *path) { return (Position){path->frame, path->next->rank, 0}; }

static Position in_caller(Position position) {
  const Frame *frame = position.frame;
  return (Position){frame->caller, frame->call->rank, frame->function->symbol->place};
}

__attribute__((noinline)) static bool is_behind(Position a, Position b) {
  while (a.frame != b.frame) {
    if (a.frame->depth > b.frame->depth)
      a = in_caller(a);
    else
      b = in_caller(b);
  }
  return a.rank != b.rank ? a.rank < b.rank : a.callee < b.callee;
}

static inline void add_ready(WarpState *state, LaneMask lanes, Frame *frame, const Instruction *next) {
  Path *end = state->ready + state->ready_count, *place = end;
  for (; place > state->ready; place--) {
    Path *other = place - 1;
    if (RARELY(other->frame != frame)) {
      if (!is_behind(position_of(other), (Position){frame, next->rank, 0})) break;
    } else if (other->next == next) {
      other->lanes |= lanes;
      return;
    } else if (other->next->rank > next->rank) {
      break;
    }
  }
  for (; RARELY(end > place); end--) end[0] = end[-1];
  *place = (Path){lanes, PATH_READY, frame, next, NULL};
  state->ready_count++;
}

static void add_waiting(WarpState *state, Path added) {
  for (Path *path = state->waiting; path < state->waiting + state->waiting_count; path++) {
    if (path->next != added.next || path->frame != added.frame || path->status != added.status) continue;
    path->lanes |= added.lanes;
    return;
  }
  state->waiting[state->waiting_count++] = added;
}

static void add_path(WarpState *state, Path added) {
  if (!added.lanes) return;
  if (added.status == PATH_READY)
    add_ready(state, added.lanes, added.frame, added.next);
  else
    add_waiting(state, added);
}

// Makes some lanes of a waiting path ready.
static void wake(WarpState *state, Path *path, LaneMask lanes, const Instruction *next) {
  add_path(state, (Path){lanes, PATH_READY, path->frame, next, NULL});
  path->lanes &= ~lanes;
  if (!path->lanes) *path = state->waiting[--state->waiting_count];
}

void divert(Warp *warp, Path path) {
  WarpState *state = warp->state;
  state->running.lanes &= ~path.lanes;
  state->rank_limit = 0;
  add_path(state, path);
}

static inline bool turn_is_over(Warp *warp) {
  WarpState *state = warp->state;
  count_step(warp);
  state->turn_left -= !state->polled ? 1 : state->ready_count + state->waiting_count ? POLLING_COST : POLLING_COST * 2;
  state->polled = false;
  if (state->turn_left > 0) return false;
  state->turn_left = TURN_LENGTH;
  return true;
}

static inline bool yields_at(Warp *warp, const Instruction *target) {
  const Instruction *branch = warp->instruction;
  return (target->rank <= branch->rank || branch->closes_loop) && turn_is_over(warp);
}

void jump(Warp *warp, LaneMask lanes, const Instruction *target) {
  PathStatus status = yields_at(warp, target) ? PATH_YIELDED : PATH_READY;
  divert(warp, (Path){lanes, status, warp->state->running.frame, target, NULL});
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

static inline void switch_to(Warp *warp, LaneMask lanes, Frame *frame) {
  warp->state->running.lanes = lanes;
  warp->state->running.frame = frame;
  warp->registers = frame->registers;
}

static bool has_gathered(Warp *warp) {
  if (warp->instruction->convergence == CONVERGENCE_WHOLE_WARP && warp->state->live != ALL_LANES)
    report_partial_warp(warp);
  return warp->active == warp->state->live;
}

// Makes ready whatever has stopped waiting.
static void wake_paths(Warp *warp) {
  WarpState *state = warp->state;
  for (unsigned i = state->waiting_count; i-- > 0;) {
    Path *path = &state->waiting[i];
    if (path->status == PATH_YIELDED) continue;
    switch_to(warp, path->lanes, path->frame);
    warp->active = path->lanes;
    warp->instruction = path->next;
    if (path->status == PATH_PARKED)
      wake(state, path, path->lanes & path->resume(warp, path->next), path->next + 1);
    else if (has_gathered(warp))
      wake(state, path, path->lanes, path->next);
  }
}

// The rank at which the running path will have caught up with the next that is ready.
static inline uint32_t catch_up_rank(const WarpState *state) {
  if (!state->ready_count) return UINT32_MAX;
  const Frame *frame = state->running.frame;
  Position position = position_of(&state->ready[state->ready_count - 1]);
  if (!RARELY(position.frame != frame)) return position.rank;
  while (position.frame->depth > frame->depth) position = in_caller(position);
  return position.frame == frame ? position.rank + 1 : UINT32_MAX;
}

// The functions from here on return the running path's next instruction.

static inline const Instruction *resume_furthest_behind(Warp *warp) {
  const Path *path = &warp->state->ready[--warp->state->ready_count];
  switch_to(warp, path->lanes, path->frame);
  return path->next;
}

// The running path has come to the next that is ready, and joins it, or has passed it, and lets it run.
static inline const Instruction *catch_up(Warp *warp, const Instruction *next) {
  WarpState *state = warp->state;
  LaneMask lanes = state->running.lanes;
  Frame *frame = state->running.frame;
  const Instruction *resumed = resume_furthest_behind(warp);
  if (resumed == next && state->running.frame == frame)
    state->running.lanes |= lanes;
  else
    add_ready(state, lanes, frame, next);
  state->rank_limit = catch_up_rank(state);
  return resumed;
}

// Where the lanes disagree, those that are left further behind go on running.
static inline const Instruction *run_branch(Warp *warp, const Instruction *branch) {
  WarpState *state = warp->state;
  const Instruction *target = branch->target, *next = branch + 1;
  if (RARELY(yields_at(warp, target))) {
    divert(warp, (Path){warp->active, PATH_YIELDED, state->running.frame, target, NULL});
    return next;
  }
  LaneMask staying = state->running.lanes & ~warp->active;
  if (!staying) return target;
  bool target_first = target->rank < next->rank;
  const Instruction *later = target_first ? next : target;
  add_ready(state, target_first ? staying : warp->active, state->running.frame, later);
  state->running.lanes = target_first ? warp->active : staying;
  if (later->rank < state->rank_limit) state->rank_limit = later->rank;
  return target_first ? target : next;
}

static inline const Instruction *run_straight(Warp *warp, Instruction *instruction) {
  const WarpState *state = warp->state;
  do {
    warp->instruction = instruction;
    instruction->executed = true;
    instruction->run(warp, instruction);
  } while (instruction++->straight_on_rank < state->rank_limit);
  return instruction;
}

static inline const Instruction *advance(Warp *warp, Instruction *instruction) {
  const Path *running = &warp->state->running;
  warp->instruction = instruction;
  warp->active = instruction->guarded ? running->lanes & read_predicate(warp, &instruction->guard) : running->lanes;
  if (!warp->active) return instruction + 1;
  if (instruction->target) {
    instruction->executed = true;
    return run_branch(warp, instruction);
  }
  if (!RARELY(instruction->convergence) || has_gathered(warp)) return run_straight(warp, instruction);
  divert(warp, (Path){warp->active, PATH_GATHERING, running->frame, instruction, NULL});
  return instruction + 1;
}

// Runs the paths that are ready, until lanes wait, call, return or exit. That may let others stop waiting.
__attribute__((flatten)) static void run_ready_paths(Warp *warp) {
  WarpState *state = warp->state;
  const Instruction *next = resume_furthest_behind(warp);
  state->rank_limit = catch_up_rank(state);
  for (;;) {
    next = advance(warp, (Instruction *)next);
    if (RARELY(!state->rank_limit)) break;
    if (next->rank >= state->rank_limit) next = catch_up(warp, next);
  }
  add_path(state, (Path){state->running.lanes, PATH_READY, state->running.frame, next, NULL});
}

static void begin_turn(WarpState *state) {
  state->turn_left = TURN_LENGTH;
  for (unsigned i = state->waiting_count; i-- > 0;) {
    Path *path = &state->waiting[i];
    if (path->status == PATH_YIELDED) wake(state, path, path->lanes, path->next);
  }
}

bool run_warp(Warp *warp) {
  begin_turn(warp->state);
  for (bool ran = false;; ran = true) {
    wake_paths(warp);
    if (!warp->state->ready_count) return ran;
    run_ready_paths(warp);
  }
}
