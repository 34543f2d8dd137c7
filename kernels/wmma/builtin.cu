// Every form of WMMA through clang's builtins: load A, B and C, multiply once, and store D.
#include "wmma/builtin.cuh"

#define BUILTIN_KERNEL(...) WMMA_KERNEL(BUILTIN_PRODUCT, , __VA_ARGS__)
WMMA_FORMS(BUILTIN_KERNEL)
