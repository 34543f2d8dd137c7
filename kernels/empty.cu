// A toolchain that cannot build this is reported once, not once a case.
extern "C" __global__ void k_empty() {}
