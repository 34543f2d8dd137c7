// Bugs that `warpcheck fuzz` found, reduced, in C++ that HIP can build too.
#define VARIANTS "kernels/regression/portable.def"
#include "suite/cases/elementwise_table.h"
DEFINE_CASES(regression, portable, NULL, elementwise_cases);
