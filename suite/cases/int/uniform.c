// Integer operations on operands that are the same for a whole warp.
#define VARIANTS "kernels/int/uniform.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, uniform, "cuda", elementwise_cases);
