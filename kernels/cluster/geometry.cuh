// Records where a block is in its cluster, and the cluster in the grid.
#pragma once

#include "warpcheck.cuh"

struct Geometry {
  dim3 cluster, clusters, block, blocks;
  u32 rank, size, is_explicit;
};

__device__ inline u32 block_number() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

__device__ inline void record_geometry(Geometry *out) {
  out[block_number()] = {__clusterIdx(),           __clusterGridDimInClusters(), __clusterRelativeBlockIdx(),
                         __clusterDim(),           __clusterRelativeBlockRank(), __clusterSizeInBlocks(),
                         __clusterDimIsSpecified()};
}
