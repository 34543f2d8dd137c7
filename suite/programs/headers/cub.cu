// CUB: a reduction over a block.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17
#include <cub/block/block_reduce.cuh>

#include "../Inputs/support.cuh"

constexpr int threads = 128;

__global__ void sum_squares(int first) {
  using Reduce = cub::BlockReduce<int, threads>;
  __shared__ Reduce::TempStorage storage;
  const int number = first + (int)threadIdx.x;
  const int sum = Reduce(storage).Sum(number * number);
  if (threadIdx.x == 0) printf("%d\n", sum);
}

int main() {
  sum_squares<<<1, threads>>>(1); // n (n + 1) (2n + 1) / 6
  return finish();
}
