// A __managed__ variable is one object to the host and the device.
//
// BUILD-MODE: once-per-toolchain
#include "../Inputs/support.cuh"

__managed__ int counter = 1;

__global__ void add(int step) { atomicAdd(&counter, step); }

int main() {
  printf("%d\n", counter);
  counter = 10;
  add<<<2, 32>>>(3);
  if (finish()) return 1;
  printf("%d\n", counter);
}
