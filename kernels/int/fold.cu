// Integer operations with constants and in pairs, in portable C++.
#include "elementwise.cuh"

#include "fold.def"
