// Ending a launch early. Each message starts with what went wrong, and ends with where.
#include "executor/ptx/machine.h"

#include <setjmp.h>
#include <stdio.h>

static _Noreturn void end_launch(Warp *warp, ExecStatus status, int lane, const char *what) {
  Machine *machine = machine_of(warp);
  const Instruction *instruction = warp->instruction;
  if (lane == ANY_LANE) lane = warp->active ? __builtin_ctz(warp->active) : 0;
  Dim3 block = warp->block->index, thread = unflatten(warp->index * WARP_SIZE + lane, machine->block);
  machine->status =
      executor_fail(&machine->executor->base, status, "%s (%s%sPTX line %u, block (%u,%u,%u), thread (%u,%u,%u))", what,
                    instruction->mnemonic ? instruction->mnemonic : "", instruction->mnemonic ? " at " : "",
                    instruction->line, block.x, block.y, block.z, thread.x, thread.y, thread.z);
  longjmp(*(jmp_buf *)machine->on_failure, 1);
}

enum { MESSAGE_BYTES = 768 };

void warp_fault(Warp *warp, int lane, const char *format, ...) {
  char what[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  end_launch(warp, EXEC_FAULT, lane, what);
}

void warp_unresolved(Warp *warp, const char *format, ...) {
  char what[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  end_launch(warp, EXEC_UNRESOLVED, ANY_LANE, what);
}

void report_partial_warp(Warp *warp) {
  const WarpState *state = warp->state;
  char others[64] = "have exited or never started";
  const Path *other = state->ready_count ? state->ready : NULL;
  FOR_WAITING_PATHS(path, state) other = path->lanes & warp->active ? other : path;
  if (other) snprintf(others, sizeof others, "%#010x are at line %u", other->lanes, other->next->line);
  warp_fault(warp, ANY_LANE, "an .aligned instruction was reached by part of a warp: lanes %#010x came, but lanes %s",
             warp->active, others);
}

// Lanes that miss an .aligned instruction are the likeliest cause, and lanes at a barrier only a symptom.
static int suspicion(const Warp *warp, const Path *path) {
  if (path->status == PATH_GATHERING) return 4;
  if (path->lanes & warp->state->exchange.waiting) return 3;
  return path->status == PATH_PARKED ? 1 : 2;
}

void report_deadlock(Machine *machine, Cluster *cluster) {
  Warp *warps = cluster->blocks->warps, *culprit = warps;
  const Path *stuck = culprit->state->waiting;
  int highest = 0;
  for (Warp *warp = warps; warp < warps + machine->cluster_blocks * machine->block_warps; warp++)
    FOR_WAITING_PATHS(path, warp->state) {
      if (suspicion(warp, path) <= highest) continue;
      highest = suspicion(warp, path);
      culprit = warp;
      stuck = path;
    }
  culprit->active = stuck->lanes;
  culprit->instruction = stuck->next;
  if (stuck->status == PATH_GATHERING) report_partial_warp(culprit);
  warp_fault(culprit, ANY_LANE, "deadlock: lanes %#010x %s", stuck->lanes,
             stuck->status == PATH_PARKED ? "wait for threads that will never come" : "loop, and nothing can change");
}
