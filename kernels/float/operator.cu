// Floating-point operators, in portable C++.
#include "elementwise.cuh"

#include "operator.def"
