// Turns outcomes into results: JSON objects, one a line, and the exit status that they add up to.
#pragma once

#include "suite/worker/judge.h"

typedef struct {
  size_t total, counts[VERDICT_COUNT];
} Tally;

void add_to_tally(Tally *, Verdict);
bool fails_run(Verdict);
// The runner has the same rule, in results.py. A bundle has no Python, so a test holds the two to each other.
int exit_status(const Tally *, const Plan *);

// Applies the case's known issues to the outcome. The line is to be freed.
char *result_line(const PlanCase *, Outcome *);
// False unless `line` starts with a whole line that result_line() gave for this case.
bool read_result_line(const char *line, const PlanCase *, Verdict *);

// Writes the lines to standard output, for the runner. Returns the exit status.
int run_plan(const Plan *, const JudgeOptions *);
