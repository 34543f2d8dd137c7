// Shuffles, votes, matches and reductions, through CUDA's functions and inline PTX, each under several patterns of
// divergence. masks[t] is thread t's member mask, and takes[t] says which side of a branch it is on.
#include "warpcheck.cuh"

#define PTX(text, ...) \
  ({ \
    u32 value; \
    asm volatile(text : "=r"(value) : __VA_ARGS__); \
    value; \
  })

#define PTX_WITH_PREDICATE(text, ...) \
  ({ \
    u32 value, holds; \
    asm volatile("{ .reg .pred p; " text "; selp.u32 %1, 1, 0, p; }" : "=r"(value), "=r"(holds) : __VA_ARGS__); \
    (u64)holds << 32 | value; \
  })

template <typename T> __device__ u64 match_all(u32 mask, T x) {
  int agree;
  u32 lanes = __match_all_sync(mask, x, &agree);
  return (u64)(agree != 0) << 32 | lanes;
}

#define PATTERN_full(Result, ...) \
  const u32 mask = ~0U; \
  d[t] = __VA_ARGS__
#define PATTERN_groups(Result, ...) \
  const u32 mask = masks[t]; \
  d[t] = __VA_ARGS__
#define PATTERN_branch(Result, ...) \
  const u32 mask = masks[t]; \
  if (takes[t]) d[t] = __VA_ARGS__
#define PATTERN_sunk(Result, ...) \
  const u32 mask = ~0U; \
  const Result result = __VA_ARGS__; \
  if (takes[t]) d[t] = result
#define PATTERN_split(Result, ...) \
  const u32 mask = ~0U; \
  if (takes[t]) \
    d[t] = __VA_ARGS__; \
  else \
    d[t] = ~(Result)(__VA_ARGS__)

#define COLLECTIVE(name, pattern, operation, Value, Result, width, operand, features, instructions, ...) \
  KERNEL(name, (Result *d, const Value *a, const u8 *b, const u32 *masks, const u8 *takes, u8 w), \
         const u32 t = threadIdx.x, y = b[t]; \
         const Value x = a[t]; \
         (void)y, (void)w, (void)masks, (void)takes; \
         PATTERN_##pattern(Result, __VA_ARGS__))
#include "warp/collective.def"
