// Every form of WMMA through clang's builtins.
#include "suite/cases/wmma/product.h"

#define BUILTIN_CASE(...) WMMA_CASE(builtin, , __VA_ARGS__)
static const Case cases[] = {WMMA_FORMS(BUILTIN_CASE)};
DEFINE_CASES(wmma, builtin, "cuda", cases);
