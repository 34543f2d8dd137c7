// Bugs that `warpcheck fuzz` found, reduced.
#define VARIANTS "kernels/regression/fuzzed.def"
#include "suite/cases/elementwise_table.h"
DEFINE_CASES(regression, fuzzed, "cuda", elementwise_cases);
