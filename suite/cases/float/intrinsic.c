// CUDA's floating-point intrinsics.
#define VARIANTS "kernels/float/intrinsic.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(float, intrinsic, "cuda", elementwise_cases);
