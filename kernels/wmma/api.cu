// Every form of WMMA through nvcuda::wmma: load A, B and C, multiply once, and store D.
#include "wmma/api.cuh"

#define API_KERNEL(...) WMMA_KERNEL(API_PRODUCT, , __VA_ARGS__)
WMMA_FORMS(API_KERNEL)
