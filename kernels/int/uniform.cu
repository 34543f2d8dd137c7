// Integer operations on operands that are the same for a whole warp.
#include "product.cuh"

#include "uniform.def"
