// One WMMA built-in a kernel. Both halves of the wave load the same row of A and column of B. C and D lie as the
// registers hold them, lane after lane.
#include "mfma/types.cuh"

#define SIGNED_s8 true
#define SIGNED_s4 true
#define SIGNED_u8 false
#define SIGNED_u4 false

#define OPERANDS_f32(A, B, option) a[t % 16], b[t % 16], c[t]
#define OPERANDS_f16(A, B, option) a[t % 16], b[t % 16], c[t], option
#define OPERANDS_bf16 OPERANDS_f16
#define OPERANDS_s32(A, B, option) SIGNED_##A, a[t % 16], SIGNED_##B, b[t % 16], c[t], option

typedef Lanes_f32<8> Sums_f32;
typedef Lanes_s32<8> Sums_s32;
typedef Lanes_f16<16> Sums_f16;
typedef Lanes_bf16<16> Sums_bf16;

#define STORES_all_lanes true
#define STORES_odd_lanes (t & 1)

#define WMMA(name, use, built_in, A, B, Sum, option) \
  KERNEL(name, (const Lanes_##A<16> *a, const Lanes_##B<16> *b, const Sums_##Sum *c, Sums_##Sum *d), \
         const unsigned t = threadIdx.x; \
         Sums_##Sum sums = __builtin_amdgcn_wmma_##built_in##_w32(OPERANDS_##Sum(A, B, option)); \
         if (STORES_##use) d[t] = sums)
#include "mfma/wmma.def"
