// Folds across inline assembly, which are left to ptxas.
#define VARIANTS "kernels/int/chain.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, chain, "cuda", elementwise_cases);
