// A uniform value, negated by a widening multiply, in a high multiply.
#include "product.cuh"

#include "negation.def"
