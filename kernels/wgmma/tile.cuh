// Matrices in shared memory, and accumulators in registers.
#pragma once

#include "async/common.cuh"

#include "wgmma/types.def"

extern __shared__ __align__(1024) uint4 shared_chunks[];

// Where an image of shared memory goes, and the descriptor of its matrix if shared memory began at address 0.
struct Tile {
  u64 descriptor;
  u32 first_chunk, chunks;
};

__device__ inline u64 descriptor_address(const void *matrix) { return (shared_address(matrix) & 0x3ffff) >> 4; }

OUT_OF_LINE u64 stage_tile(const uint4 *image, Tile tile) {
  stage(shared_chunks + tile.first_chunk, image, tile.chunks);
  return tile.descriptor + descriptor_address(shared_chunks);
}

// One thread's part of a matrix. Two f16 share a register.
template <class Register, int count> struct __align__(count % 4 ? 8 : 16) Fragment {
  Register at[count];
};

typedef f32 Register_f32;
typedef u32 Register_f16, Register_s32;
#define UPDATE_f32(value) "+f"(value)
#define UPDATE_f16(value) "+r"(value)
#define UPDATE_s32(value) "+r"(value)

#define WGMMA_FENCE "wgmma.fence.sync.aligned; "
#define WGMMA_WAIT "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; "
