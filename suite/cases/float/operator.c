// Floating-point operators, in portable C++.
#define VARIANTS "kernels/float/operator.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(float, operator, NULL, elementwise_cases);
