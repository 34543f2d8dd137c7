// One product of single bits, in every spelling.
#include "suite/cases/mma/fragments.h"
#include "suite/cases/wmma/product.h"

#include "kernels/b1/step.def"

#define API_CASE(...) WMMA_CASE(api, api_, __VA_ARGS__)
#define BUILTIN_CASE(...) WMMA_CASE(builtin, builtin_, __VA_ARGS__)
#define PTX_CASE(...) WMMA_CASE(ptx, ptx_, __VA_ARGS__)
#define BIT_FILL_CASE(what, modifier) FILL_CASE(what##modifier, what, 8, 8, 128, b1, s32, modifier)

#define STEP_CASES \
  BIT_WMMA_FORMS(API_CASE) \
  BIT_WMMA_FORMS(BUILTIN_CASE) \
  BIT_WMMA_FORMS(PTX_CASE) \
  BIT_STORAGE_FORMS(PTX_CASE, cta) \
  BIT_MMA_FORMS(DENSE_CASE) \
  BIT_FILLS(BIT_FILL_CASE)

static const Case cases[] = {STEP_CASES};
DEFINE_CASES(b1, step, "cuda", cases);
