// Integer operations with constants and in pairs, in portable C++.
#define VARIANTS "kernels/int/fold.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, fold, NULL, elementwise_cases);
