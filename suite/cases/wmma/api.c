// Every form of WMMA through nvcuda::wmma.
#include "suite/cases/wmma/product.h"

#define API_CASE(...) WMMA_CASE(api, , __VA_ARGS__)
static const Case cases[] = {WMMA_FORMS(API_CASE)};
DEFINE_CASES(wmma, api, "cuda", cases);
