// 128-bit integers and _BitInt, in portable C++.
#define HARD_TRIALS 4
#define VARIANTS "kernels/int/wide.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, wide, NULL, elementwise_cases);
