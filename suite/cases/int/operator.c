// Integer operators and idioms, in portable C++.
#define VARIANTS "kernels/int/operator.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, operator, NULL, elementwise_cases);
