// Takes one trial through an executor: copies its buffers in, launches, and copies them back into `actual`.
#pragma once

#include "suite/cases/trial.h"

// A write into the guard zone around an output is an EXEC_FAULT.
ExecStatus run_trial(Executor *, Module *, const char *kernel, Trial *);
