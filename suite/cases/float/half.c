// CUDA's half, bfloat16 and fp8 types.
#define HARD_TRIALS 1
#define VARIANTS "kernels/float/half.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(float, half, "cuda", elementwise_cases);
