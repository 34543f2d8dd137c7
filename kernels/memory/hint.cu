// Loads and stores with cache hints and of every width, and the functions that test and convert addresses.
#include "warpcheck.cuh"

#include "program.cuh"

struct alignas(32) Bytes32 {
  u8 bytes[32];
};

// A toolchain that lacks a function gets a plain access instead, so the case is DISABLED for want of its instruction.
// Otherwise dozens of kernels would fail to compile, and finding each of them takes minutes.
#define PLAIN_LOAD(function) template <typename T> __device__ T function(const T *from) { return *from; }
#define PLAIN_STORE(function) template <typename T> __device__ void function(T *to, T value) { *to = value; }
PLAIN_LOAD(__ldca)
PLAIN_LOAD(__ldcg)
PLAIN_LOAD(__ldcs)
PLAIN_LOAD(__ldlu)
PLAIN_LOAD(__ldcv)
PLAIN_STORE(__stwb)
PLAIN_STORE(__stcg)
PLAIN_STORE(__stcs)
PLAIN_STORE(__stwt)

#define TRANSFER(name, type, count, From, To, features, instructions, ...) \
  KERNEL(name, (To *d, const From *a), To *to = d + threadIdx.x; const From *from = a + threadIdx.x; __VA_ARGS__)
#include "memory/hint.def"

__constant__ u32 constant_word = 0x70007;

// The pointer's space depends on the input, so the answer cannot be folded.
#define SPACE_TEST(name, test) \
  PROGRAM(name, { \
    __shared__ u32 shared_words[PROGRAM_THREADS]; \
    u32 local_word = ~t; \
    shared_words[t] = -a[t]; \
    const u32 *pointers[] = {&a[t], &shared_words[t], &local_word, &constant_word}; \
    const u32 *pointer = pointers[a[t] >> 30]; \
    d[t] = *pointer + (test(pointer) != 0); \
  })
SPACE_TEST(is_global, __isGlobal)
SPACE_TEST(is_shared, __isShared)
SPACE_TEST(is_local, __isLocal)
SPACE_TEST(is_constant, __isConstant)

PROGRAM(cvta_shared, {
  __shared__ u32 words[PROGRAM_THREADS];
  asm volatile("st.shared.u32 [%0], %1;" ::"r"((u32)__cvta_generic_to_shared(&words[t])), "r"(a[t]) : "memory");
  __syncthreads();
  d[t] = *(u32 *)__cvta_shared_to_generic(__cvta_generic_to_shared(words) + 4 * (t ^ 77));
})

PROGRAM(cvta_local, {
  u32 words[2] = {a[t], t};
  asm volatile("ld.local.u32 %0, [%1];" : "=r"(d[t]) : "l"(__cvta_generic_to_local(&words[a[t] & 1])) : "memory");
})

PROGRAM(cvta_constant, asm("ld.const.u32 %0, [%1];" : "=r"(d[t]) : "l"(__cvta_generic_to_constant(&constant_word))))
PROGRAM(ptx_ldu, asm volatile("ldu.global.u32 %0, [%1+12];" : "=r"(d[t]) : "l"(__cvta_generic_to_global(a))))
