// PTX's integer instructions, as inline assembly.
#define VARIANTS "kernels/int/ptx.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, ptx, "cuda", elementwise_cases);
