// The references of extensions.def.
#define VARIANTS "suite/fuzz/extensions.def"
#include "suite/cases/elementwise_table.h"
DEFINE_CASES(fuzz, extensions, "clang-extensions", elementwise_cases);
