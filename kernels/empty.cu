// A toolchain that cannot build this is reported once, not once a case.
#include "warpcheck.cuh"

KERNEL(empty, (), )
