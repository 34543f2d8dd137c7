// One case, from its built code to its verdict: check the code, run each trial, compare.
#pragma once

#include "suite/worker/loaded_code.h"

#include <stdio.h>

typedef struct {
  Place place;
  double timeout; // seconds for a case's trials
  bool skip_code_checks;
  FILE *instruction_log; // where set, gets `run MNEMONIC` or `built MNEMONIC` for each instruction of a good case
  const char *focus;     // see focus.h
} JudgeOptions;

// When the time is up, a signal ends the process: SIGPROF on the CPU, where only our own processor time counts, so
// that a busy machine causes no TIMEOUT, and SIGALRM on a GPU. `outcome->ran_on` is set by then.
void judge_case(LoadedCode *, const PlanCase *, const JudgeOptions *, Outcome *);
