// Every form of WMMA through inline PTX.
#include "suite/cases/wmma/product.h"

#define PTX_CASE(...) WMMA_CASE(ptx, , __VA_ARGS__)
static const Case cases[] = {WMMA_FORMS(PTX_CASE) WMMA_PTX_ONLY_FORMS(PTX_CASE)};
DEFINE_CASES(wmma, ptx, "cuda", cases);
