// PTX's cvt, as inline assembly.
#include "elementwise.cuh"

#include "ptx.def"
