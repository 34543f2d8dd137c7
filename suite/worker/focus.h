// Narrows a case to a few elements of one output in one trial, so that `warpcheck reduce` may drop the code that
// computes the rest. A focus is written TRIAL:FIRST:COUNT:BUFFER.
#pragma once

#include "suite/cases/trial.h"

// Does nothing where `focus` is NULL. Dies on one that it cannot read.
void apply_focus(Trial *, const char *focus);
