// Every thread sees a __grid_constant__ parameter at one address, where otherwise each would get a copy.
//
// BUILD-MODE: once-per-toolchain, werror
// REQUIRES: sm_70+
#include "../Inputs/support.cuh"

struct Table {
  int entries[4];
};

__device__ __noinline__ void look_up(const Table *table) {
  printf("%d, %s\n", table->entries[threadIdx.x + 2], __isLocal(table) ? "copied" : "in place");
}

__global__ void pass_on(const __grid_constant__ Table table) { look_up(&table); }

int main() {
  pass_on<<<1, 1>>>({{10, 20, 30, 40}});
  return finish();
}
