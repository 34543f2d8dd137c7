// CUDA's integer intrinsics.
#define VARIANTS "kernels/int/intrinsic.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, intrinsic, "cuda", elementwise_cases);
