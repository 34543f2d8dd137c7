// cooperative_groups.h: a block, its tiles, and a reduction over each.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "../Inputs/support.cuh"

namespace cg = cooperative_groups;

__global__ void sum_tiles() {
  __shared__ unsigned sums[4];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  unsigned sum = cg::reduce(tile, block.thread_rank(), cg::plus<unsigned>());
  if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;
  unsigned last = tile.shfl(block.thread_rank(), 15);
  block.sync();
  if (block.thread_rank() == 0) printf("%u %u %u %u, %u\n", sums[0], sums[1], sums[2], sums[3], last);
}

int main() {
  sum_tiles<<<1, 64>>>();
  return finish();
}
