// One MFMA built-in a kernel. The buffers hold the operands as the registers do, lane after lane.
#include "mfma/types.cuh"

#define STEP(built_in, a, b, c, ...) __builtin_amdgcn_mfma_##built_in(dense_operand(a), dense_operand(b), c, __VA_ARGS__)

#define USE_plain(built_in, ...) d[t] = STEP(built_in, a[t], b[t], c[t], __VA_ARGS__)
// The addend becomes an inline constant.
#define USE_from_zero(built_in, ...) d[t] = STEP(built_in, a[t], b[t], Sums(), __VA_ARGS__)
// A second set of fragments doubles the depth.
#define USE_chained(built_in, ...) \
  Sums first = STEP(built_in, a[t], b[t], c[t], __VA_ARGS__); \
  d[t] = STEP(built_in, a[WAVE_SIZE + t], b[WAVE_SIZE + t], first, __VA_ARGS__)
// All lanes must still load their operands.
#define USE_odd_lanes(built_in, ...) \
  Sums sums = STEP(built_in, a[t], b[t], c[t], __VA_ARGS__); \
  if (t & 1) d[t] = sums
// Whatever the instruction negates is negated beforehand too.
#define NEGATED_IF(bit, value) ((bit) ? -(value) : (value))
#define USE_negated(built_in, cbsz, abid, bits) \
  d[t] = STEP(built_in, NEGATED_IF(bits & 1, a[t]), NEGATED_IF(bits & 2, b[t]), NEGATED_IF(bits & 4, c[t]), cbsz, abid, bits)

#define ADDEND_from_zero(Type)
#define ADDEND_plain(Type) const Type *c,
#define ADDEND_chained ADDEND_plain
#define ADDEND_odd_lanes ADDEND_plain
#define ADDEND_negated ADDEND_plain

#define SHARE(type, count) Lanes_##type<(count) / WAVE_SIZE>
#define MFMA(suffix, use, more_features, cbsz, abid, blgp, built_in, renamed, features, A, B, Sum, side, depth, blocks) \
  KERNEL(built_in##suffix, \
         (const SHARE(A, side * depth * blocks) *a, const SHARE(B, side * depth * blocks) *b, \
          ADDEND_##use(SHARE(Sum, side * side * blocks)) SHARE(Sum, side * side * blocks) *d), \
         using Sums [[maybe_unused]] = SHARE(Sum, side * side * blocks); \
         const unsigned t = threadIdx.x; \
         USE_##use(built_in, cbsz, abid, blgp))
#include "mfma/dense.def"
