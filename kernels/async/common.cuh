// What the asynchronous families' kernels share. Steps that are not under test are functions that are never inlined,
// so that each file holds them once and builds quickly.
#pragma once

#include "warpcheck.cuh"

#include "async/spellings.def"

#define OUT_OF_LINE __device__ inline __attribute__((noinline))

__device__ inline u32 shared_address(const void *pointer) { return (u32)__cvta_generic_to_shared(pointer); }
__device__ inline u64 global_address(const void *pointer) { return __cvta_generic_to_global(pointer); }

// An operand of inline PTX in each space. UNUSED keeps an operand's number taken, at no cost.
#define ADDRESS_generic(pointer) "l"(pointer)
#define ADDRESS_global(pointer) "l"(global_address(pointer))
#define ADDRESS_shared(pointer) "r"(shared_address(pointer))
#define ADDRESS_cta ADDRESS_shared
#define ADDRESS_cluster ADDRESS_shared
#define UNUSED "n"(0)

__device__ inline u64 cache_policy() {
  u64 policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  return policy;
}

#define POLICY_plain UNUSED
#define POLICY_hinted "l"(cache_policy())
#define IF_plain(text) ""
#define IF_hinted(text) text

// Gives up in the end, so that wrong code yields a wrong result and never hangs a GPU.
template <class Test> __device__ void wait_until(Test test) {
#pragma unroll 1
  for (u32 tries_left = 1 << 17; !test() && tries_left; tries_left--) {
  }
}

__device__ inline void init_mbarrier(u64 *barrier, u32 count) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory");
}

OUT_OF_LINE void share_mbarrier(u64 *barrier, u32 count) {
  if (threadIdx.x == 0) init_mbarrier(barrier, count);
  __syncthreads();
}

OUT_OF_LINE u64 arrive(u64 *barrier) {
  u64 state;
  asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(state) : "l"(barrier) : "memory");
  return state;
}

__device__ inline void arrive_and_expect(u64 *barrier, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.b64 _, [%0], %1;" ::"l"(barrier), "r"(bytes) : "memory");
}

// An expression that runs a test of an mbarrier, whose result is `done` and whose operands start at %1.
#define MBARRIER_TEST(text, ...) \
  [=] { \
    u32 done; \
    asm volatile("{ .reg .pred done; " text "; selp.u32 %0, 1, 0, done; }" : "=r"(done) : __VA_ARGS__ : "memory"); \
    return done; \
  }

__device__ inline bool has_ended(u64 *barrier, u32 parity) {
  return MBARRIER_TEST("mbarrier.test_wait.parity.b64 done, [%1], %2", "l"(barrier), "r"(parity))();
}

OUT_OF_LINE void wait_for_phase(u64 *barrier, u32 parity) {
  wait_until([=] { return has_ended(barrier, parity); });
}

__device__ inline void copy_chunks(uint4 *to, const uint4 *from, u32 count) {
#pragma unroll 1
  for (u32 i = threadIdx.x; i < count; i += blockDim.x) to[i] = from[i];
}

// Fills shared memory for the async proxy to read.
OUT_OF_LINE void stage(uint4 *tile, const uint4 *from, u32 count) {
  copy_chunks(tile, from, count);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

OUT_OF_LINE void wait_for_bulk_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}
