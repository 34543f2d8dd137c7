// Integer operators and idioms, in portable C++.
#include "elementwise.cuh"

#include "operator.def"
