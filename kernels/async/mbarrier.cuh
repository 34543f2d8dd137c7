// The kernels that try mbarrier in any spelling. An mbarrier is opaque, so its counts are measured: by how many
// arrivals, or completed transactions, it takes to end a phase.
#pragma once

#include "async/copy.cuh"
#include "async/mbarrier.def"

enum { MOST_STEPS = 1024 };

OUT_OF_LINE u32 count_arrivals(u64 *barrier, u32 parity) {
  u32 count = 0;
#pragma unroll 1
  for (; !has_ended(barrier, parity) && count < MOST_STEPS; count++) arrive(barrier);
  return count;
}

OUT_OF_LINE void measure_arrivals(u64 *barrier, u32 *counts) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  counts[0] = count_arrivals(barrier, 0);
  counts[1] = count_arrivals(barrier, 1);
}

OUT_OF_LINE void measure_transactions(u64 *barrier, u32 *counts) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int i = 0; i < LAST_ARRIVALS; i++) arrive(barrier);
  u32 count = 0;
#pragma unroll 1
  for (; !has_ended(barrier, 0) && count < MOST_STEPS; count++)
    asm volatile("mbarrier.complete_tx.b64 [%0], %1;" ::"l"(barrier), "n"((u32)BYTES_A_STEP) : "memory");
  counts[0] = count;
  counts[1] = count_arrivals(barrier, 1);
}

// Every thread runs the statements on `barrier`.
#define COUNTING_KERNEL(name, measure, ...) \
  KERNEL(name, (u32 expected, u32 *counts), __shared__ u64 barrier; share_mbarrier(&barrier, expected - BIAS); \
         __VA_ARGS__; measure(&barrier, counts))

// Passes a message in each of two phases. The waits see `barrier`, and the first also `state`.
#define MESSAGE_KERNEL(name, first_wait, second_wait) \
  KERNEL(name, (const u32 (*in)[BLOCK_THREADS], const u32 *, u32 (*out)[BLOCK_THREADS]), __shared__ u64 object; \
         __shared__ u32 messages[2][BLOCK_THREADS]; u64 *barrier = &object; share_mbarrier(barrier, BLOCK_THREADS); \
         messages[0][threadIdx.x] = in[0][threadIdx.x]; u64 state = arrive(barrier); first_wait; \
         out[0][threadIdx.x] = messages[0][MIRRORED]; messages[1][threadIdx.x] = in[1][threadIdx.x]; \
         state = arrive(barrier); second_wait; out[1][threadIdx.x] = messages[1][MIRRORED])

// One thread makes a barrier, reads its count from the state of an arrival, unmakes it, and makes another.
#define LIFETIME_KERNEL(name, init, pending, invalidate) \
  KERNEL(name, (u32 expected, u32 *counts), __shared__ u64 barrier; init(&barrier, expected - BIAS); \
         counts[0] = pending(&barrier); invalidate(&barrier); init(&barrier, LAST_ARRIVALS); \
         counts[1] = count_arrivals(&barrier, 0))
