// PTX's floating-point instructions, as inline assembly.
#define HARD_TRIALS 1
#define VARIANTS "kernels/float/ptx.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(float, ptx, "cuda", elementwise_cases);
