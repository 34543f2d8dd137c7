// Writes a plan's results. For the runner they are JSON objects on standard output, one a line. A bundle, which has
// no runner beside it, writes a whole results file and a short report.
#pragma once

#include "suite/worker/judge.h"

// `json_path` is NULL for the runner. Returns the exit status.
int run_plan(const Plan *, const JudgeOptions *, const char *json_path);
