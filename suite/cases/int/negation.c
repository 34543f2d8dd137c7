// A uniform value, negated by a widening multiply, in a high multiply.
#define VARIANTS "kernels/int/negation.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(int, negation, "cuda", elementwise_cases);
