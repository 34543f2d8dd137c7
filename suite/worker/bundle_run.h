// A bundle has no runner beside it, so the worker writes a whole results file and a short report. Meanwhile each result
// goes to FILE.progress, from which the next run goes on if this one does not get to the end.
#pragma once

#include "suite/worker/judge.h"

// Returns the exit status.
int run_bundle(const char *plan_path, const Plan *, const JudgeOptions *, const char *json_path);
