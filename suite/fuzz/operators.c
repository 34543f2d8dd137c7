// The references of operators.def.
#define VARIANTS "suite/fuzz/operators.def"
#include "suite/cases/elementwise_table.h"
DEFINE_CASES(fuzz, operators, NULL, elementwise_cases);
