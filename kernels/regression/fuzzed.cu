// Bugs that `warpcheck fuzz` found, reduced. The functions are for those that need a call.
#include "elementwise.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct __attribute__((packed)) Unaligned {
  u8 first;
  u16 second;
  u32 third;
};

struct BytePair {
  u8 first, second;
};

inline __device__ __attribute__((noinline)) Unaligned record_of(u8 first, u16 second, u32 third) {
  return {first, second, third};
}

inline __device__ __attribute__((noinline)) BytePair with_quotient(u8 first, u8 dividend, u8 divisor) {
  return {first, (u8)(dividend / divisor)};
}

__device__ inline u64 joined(Unaligned record) { return record.first | record.second << 8 | (u64)record.third << 24; }
__device__ inline u32 joined(BytePair pair) { return pair.first | pair.second << 8; }

#define READ_ONLY(name, T, expression) \
  KERNEL(name, (T *d, const T *__restrict__ elements), T a = elements[thread_index()]; d[thread_index()] = (T)(expression))

#include "fuzzed.def"
