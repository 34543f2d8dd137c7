// Threads working together: barriers of every kind, collectives in loops, and the registers that place a thread.
#include "warpcheck.cuh"

#include "program.cuh"

// Passes each word to thread t ^ distance, through shared memory.
#define EXCHANGE(name, distance, ...) \
  PROGRAM(name, __shared__ u32 words[PROGRAM_THREADS]; words[t] = a[t]; __VA_ARGS__; d[t] = words[t ^ (distance)])

NOT_INLINED inline void barrier_in_function() { __syncthreads(); }

EXCHANGE(syncthreads, 101, __syncthreads())
EXCHANGE(syncthreads_in_function, 101, barrier_in_function())
EXCHANGE(syncwarp, 21, __syncwarp())
EXCHANGE(syncwarp_halves, 13, __syncwarp(0xffffU << (t & 16)))
EXCHANGE(barrier_sync, 101, __barrier_sync(3))
EXCHANGE(barrier_sync_count, 45, __barrier_sync_count(1 + t / 64, 64))
EXCHANGE(ptx_bar_named, 45, asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64) : "memory"))
EXCHANGE(ptx_barrier_aligned, 101, asm volatile("barrier.sync.aligned 15;" :: : "memory"))
// The two spellings keep the compiler from merging the branches.
EXCHANGE(ptx_barrier_diverged, 101, if (a[t] & 1) asm volatile("barrier.sync 2;" :: : "memory");
         else asm volatile("barrier.sync 0x2;" :: : "memory"))

PROGRAM(ptx_bar_arrive, {
  __shared__ u32 words[64];
  if (t < 64) {
    words[t] = a[t];
    asm volatile("bar.arrive 1, 128;" ::: "memory");
    d[t] = t;
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");
    d[t] = words[127 - t];
  }
})

PROGRAM(syncthreads_count, d[t] = __syncthreads_count(a[t] & 1))
PROGRAM(syncthreads_and, d[t] = __syncthreads_and(a[t] & 1) != 0)
PROGRAM(syncthreads_or, d[t] = __syncthreads_or(a[t] & 1) != 0)
PROGRAM(syncthreads_count_sunk, int count = __syncthreads_count(a[t] & 1); d[t] = a[t] & 2 ? count * a[t ^ 1] : t)

#define BARRIER_REDUCTION(name, text) \
  PROGRAM(name, asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; " text " }" : "=r"(d[t]) : "r"(a[t] & 1), "r"(t / 64)))
BARRIER_REDUCTION(ptx_bar_red_popc_named, "bar.red.popc.u32 %0, %2, 64, !p;")
BARRIER_REDUCTION(ptx_barrier_red_and_named, "barrier.red.and.pred p, %2, 64, p; selp.u32 %0, 1, 0, p;")
BARRIER_REDUCTION(ptx_barrier_red_or_named, "barrier.red.or.aligned.pred p, %2, 64, !p; selp.u32 %0, 1, 0, p;")

PROGRAM(tree_sum, {
  __shared__ u32 sums[PROGRAM_THREADS];
  sums[t] = a[t];
  __syncthreads();
  for (u32 half = blockDim.x / 2; half; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  d[t] = sums[0];
})

PROGRAM(shuffle_scan, {
  u32 sum = a[t];
  for (u32 step = 1; step < 32; step *= 2) {
    u32 below = __shfl_up_sync(~0U, sum, step);
    if (t % 32 >= step) sum += below;
  }
  d[t] = sum;
})

PROGRAM(butterfly_sum, {
  u32 sum = a[t];
  for (u32 step = 16; step; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  d[t] = sum;
})

// Lanes leave the loop at different times, and each keeps the last ballot that it took part in.
PROGRAM(ballot_in_loop, {
  u32 members = ~0U;
  for (u32 turns = a[t] % 8;; turns--) {
    u32 staying = __ballot_sync(members, turns);
    if (!turns) break;
    members = staying;
  }
  d[t] = members;
})

// Which lanes are active together is not promised, but a lane is among them, and none on the other side is.
PROGRAM(activemask, {
  u32 side = __ballot_sync(~0U, a[t] & 1);
  d[t] = a[t] & 1 ? __activemask() & (~side | 1U << t % 32) : 0;
})

// Any one lane may be the leader.
PROGRAM(ptx_elect, {
  u32 leader, elected;
  asm volatile("{ .reg .pred p; elect.sync %0|p, -1; selp.u32 %1, 1, 0, p; }" : "=r"(leader), "=r"(elected));
  d[t] = __ballot_sync(~0U, elected) >> leader;
})

#define SPECIAL_REGISTER(name) PROGRAM(ptx_##name, asm("mov.u32 %0, %%" #name ";" : "=r"(d[t])))
SPECIAL_REGISTER(laneid)
SPECIAL_REGISTER(lanemask_eq)
SPECIAL_REGISTER(lanemask_lt)
SPECIAL_REGISTER(lanemask_le)
SPECIAL_REGISTER(lanemask_gt)
SPECIAL_REGISTER(lanemask_ge)
SPECIAL_REGISTER(dynamic_smem_size)
PROGRAM(warp_size, d[t] = warpSize)

// Each thread of a three-dimensional grid writes its six coordinates, a digit each, at its own place.
KERNEL(coordinates, (u32 * d), {
  u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  d[thread * gridDim.x * gridDim.y * gridDim.z + block] = blockDim.z << 24 | blockIdx.z << 20 | blockIdx.y << 16 |
                                                          blockIdx.x << 12 | threadIdx.z << 8 | threadIdx.y << 4 |
                                                          threadIdx.x;
})
