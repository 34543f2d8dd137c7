// One product of single bits through nvcuda::wmma, clang's builtins, and wmma and mma in inline PTX.
#include "wmma/builtin.cuh"
#include "wmma/fill.cuh"
#include "wmma/ptx.cuh"

#include "b1/step.def"

#define API_KERNEL(...) WMMA_KERNEL(API_PRODUCT, api_, __VA_ARGS__)
#define BUILTIN_KERNEL(...) WMMA_KERNEL(BUILTIN_PRODUCT, builtin_, __VA_ARGS__)
#define PTX_KERNEL(...) WMMA_KERNEL(PTX_PRODUCT, ptx_, __VA_ARGS__)
#define BIT_FILL_KERNEL(what, modifier) FILL_KERNEL(what##modifier, what, 8, 8, 128, b1, s32, modifier)

BIT_WMMA_FORMS(API_KERNEL)
BIT_WMMA_FORMS(BUILTIN_KERNEL)
BIT_WMMA_FORMS(PTX_KERNEL)
BIT_STORAGE_FORMS(PTX_KERNEL, cta)
BIT_MMA_FORMS(DENSE_KERNEL)
BIT_FILLS(BIT_FILL_KERNEL)
