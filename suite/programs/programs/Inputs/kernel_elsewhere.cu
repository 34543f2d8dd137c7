// The second file of external_kernel.cu.
#include <stdio.h>

__global__ void elsewhere(int value) { printf("%d\n", value); }
