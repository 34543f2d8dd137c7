// With linked device code, one file may launch a kernel that another defines.
//
// BUILD-MODE: once-per-toolchain, relocatable
// ADDITIONAL_SOURCES: Inputs/kernel_elsewhere.cu
#include "../Inputs/support.cuh"

__global__ void elsewhere(int value);

int main() {
  elsewhere<<<1, 1>>>(7);
  return finish();
}
