// One sparse MFMA built-in a kernel. The buffers hold the operands as the registers do, lane after lane.
#include "mfma/types.cuh"

#define SMFMAC(set, built_in, A, B, Sum, side, depth) \
  KERNEL(built_in##_abid##set, \
         (const s32 *indices, const Lanes_##A<side * depth / 2 / WAVE_SIZE> *a, const Lanes_##B<side * depth / WAVE_SIZE> *b, \
          Lanes_##Sum<side * side / WAVE_SIZE> *d), \
         const unsigned t = threadIdx.x; \
         d[t] = __builtin_amdgcn_smfmac_##built_in(a[t], b[t], d[t], indices[t], 0, set))
#include "mfma/sparse.def"
