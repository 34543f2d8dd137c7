// 128-bit integers and _BitInt, in portable C++.
#include "elementwise.cuh"

#include "wide.def"
