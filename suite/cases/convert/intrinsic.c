// CUDA's conversion intrinsics.
#define VARIANTS "kernels/convert/intrinsic.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(convert, intrinsic, "cuda", elementwise_cases);
