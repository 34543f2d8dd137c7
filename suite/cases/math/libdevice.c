// The math library.
#include "suite/reference/special.h"

#define VARIANT_TRIALS 6 // these functions have many paths, so two trials are surveys (elementwise_inputs.h)
#define VARIANTS "kernels/math/libdevice.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(math, libdevice, "cuda", elementwise_cases);
