// PTX's integer instructions, as inline assembly.
#include "elementwise.cuh"

#include "ptx.def"
