// The math library.
#include "suite/reference/special.h"

#define PLAIN_TRIALS 4 // these functions have many paths
#define SURVEY_TRIALS 2
#define HARD_TRIALS 2
#define VARIANTS "kernels/math/libdevice.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(math, libdevice, "cuda", elementwise_cases);
