// PTX's floating-point instructions, as inline assembly.
#include "elementwise.cuh"

#include "ptx.def"
