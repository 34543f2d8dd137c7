// Conversions between arithmetic types, in portable C++.
#define VARIANTS "kernels/convert/cast.def"
#include "suite/cases/elementwise_table.h"

DEFINE_CASES(convert, cast, NULL, elementwise_cases);
