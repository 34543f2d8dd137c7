// The math library.
#include "suite/reference/special.h"

#define VARIANT_TRIALS 4 // these functions have many paths
#define VARIANTS "kernels/math/libdevice.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(math, libdevice, "cuda", elementwise_cases);
