// Conversions between arithmetic types, in portable C++.
#include "elementwise.cuh"

#include "cast.def"
