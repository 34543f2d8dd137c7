// Runs a plan's cases in a child process, many to a child. When the child dies, runs out of time or has poisoned its
// GPU context, that costs the one case in hand, and a new child goes on with the next.
#pragma once

#include "suite/worker/judge.h"

typedef void OutcomeHandler(void *context, const PlanCase *, Outcome *);

// Calls the handler once for each case from `first` on, in order, until an interruption.
void supervise(const Plan *, size_t first, const JudgeOptions *, OutcomeHandler *, void *context);
