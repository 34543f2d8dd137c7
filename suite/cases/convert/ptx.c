// PTX's cvt, as inline assembly.
#define HARD_TRIALS 1
#define VARIANTS "kernels/convert/ptx.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(convert, ptx, "cuda", elementwise_cases);
