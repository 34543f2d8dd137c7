// The kernels that try cp.async in any spelling. Each thread copies one word to shared memory, and then reads the
// word of the thread at the other end of the block.
#pragma once

#include "async/common.cuh"

typedef u32 Word4;
typedef u64 Word8;
typedef uint4 Word16;

#define MIRRORED (BLOCK_THREADS - 1 - threadIdx.x)

#define KEPT_BYTES (kept[threadIdx.x] - BIAS)

// The statements copy `from` to `to`, of which KEPT_BYTES are not zeroed, and wait for all threads.
#define COPY_KERNEL(name, bytes, ...) \
  KERNEL(name, (const Word##bytes *in, [[maybe_unused]] const u32 *kept, Word##bytes *out), \
         __shared__ Word##bytes tile[BLOCK_THREADS]; Word##bytes *to = &tile[threadIdx.x]; \
         const Word##bytes *from = &in[threadIdx.x]; __VA_ARGS__; out[threadIdx.x] = tile[MIRRORED])

// All the stages are in flight at once, and each is read as soon as a wait covers it.
#define ISSUE_STAGE(copy, commit, stage) \
  copy(&tiles[stage][threadIdx.x], &in[stage][threadIdx.x]); \
  commit
#define READ_STAGE(wait, stage, left) \
  wait(left); \
  __syncthreads(); \
  out[stage][threadIdx.x] = tiles[stage][MIRRORED]
#define STAGED_KERNEL(name, copy, commit, wait) \
  KERNEL(name, (const u32 (*in)[BLOCK_THREADS], const u32 *, u32 (*out)[BLOCK_THREADS]), \
         __shared__ u32 tiles[STAGES][BLOCK_THREADS]; ISSUE_STAGE(copy, commit, 0); ISSUE_STAGE(copy, commit, 1); \
         ISSUE_STAGE(copy, commit, 2); ISSUE_STAGE(copy, commit, 3); READ_STAGE(wait, 0, 3); READ_STAGE(wait, 1, 2); \
         READ_STAGE(wait, 2, 1); READ_STAGE(wait, 3, 0))

#define COPY_WORD(to, from) \
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::ADDRESS_shared(to), ADDRESS_global(from) : "memory")

// The statement makes `barrier` track the copy. Unless it counts as the thread's arrival, one follows.
#define ARRIVE_AFTER_inc arrive(&barrier)
#define ARRIVE_AFTER_noinc
#define TRACKED_KERNEL(name, counting, ...) \
  COPY_KERNEL(name, 4, __shared__ u64 barrier; share_mbarrier(&barrier, BLOCK_THREADS); COPY_WORD(to, from); \
              __VA_ARGS__; ARRIVE_AFTER_##counting; wait_for_phase(&barrier, 0))
