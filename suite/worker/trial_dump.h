// Prints one trial as JSON: its launch, and each buffer's bytes before and after. `warpcheck repro` makes a program
// of that.
#pragma once

#include "suite/cases/case.h"

// Dies if there is no such case or trial. `focus` may be NULL.
void dump_trial(const char *case_name, int index, Conditions, const char *focus);
