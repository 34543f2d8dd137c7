// One whole program, from its executable to its verdict: run it, check its code, and compare what it printed.
#pragma once

#include "suite/worker/judge.h"

// `gpu` is NULL where none is used.
void judge_program(Executor *gpu, const PlanCase *, const JudgeOptions *, Outcome *);
