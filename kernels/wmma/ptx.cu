// Every form of WMMA through inline PTX: load A, B and C, multiply once, and store D.
#include "wmma/ptx.cuh"

#define PTX_KERNEL(...) WMMA_KERNEL(PTX_PRODUCT, , __VA_ARGS__)
WMMA_FORMS(PTX_KERNEL)
WMMA_PTX_ONLY_FORMS(PTX_KERNEL)
