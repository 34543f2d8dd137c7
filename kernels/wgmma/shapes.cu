// Chains of wgmma. The descriptors and the metadata are written as outputs only so that they come first, and keep
// their numbers whatever the count of accumulators.
#include "wgmma/columns.cuh"
#include "wgmma/tile.cuh"

#include "wgmma/shapes.def"

enum { FIRST_ACCUMULATOR = 3 };

#define WIDE_TEXT(a, b, c, d, ...) ", %" #a ", %" #b ", %" #c ", %" #d
#define NARROW_TEXT(a, b, c, d, e, f) ", %" #e ", %" #f
#define TEXT_f32(n) " {%3, %4, %5, %6" COLUMNS_##n(WIDE_TEXT) "}"
#define TEXT_s32 TEXT_f32
#define TEXT_f16(n) " {%3, %4" COLUMNS_##n(NARROW_TEXT) "}"

#define SUM(type, number) , UPDATE_##type(sums.at[number - FIRST_ACCUMULATOR])
#define SUMS_f32(a, b, c, d, ...) SUM(f32, a) SUM(f32, b) SUM(f32, c) SUM(f32, d)
#define SUMS_s32(a, b, c, d, ...) SUM(s32, a) SUM(s32, b) SUM(s32, c) SUM(s32, d)
#define SUMS_f16(a, b, c, d, e, f) SUM(f16, e) SUM(f16, f)
#define REGISTERS_f32(n) (n / 2)
#define REGISTERS_s32(n) (n / 2)
#define REGISTERS_f16(n) (n / 4)

#define SPARSITY_dense ""
#define SPARSITY_sparse ", %2, 0"
#define SLOT_OFFSET(type) NAME_OF(SLOT_##type) " * " NAME_OF(SLOT_CHUNKS)
#define LINK(n, D, density, modifier, A, B) \
  "add.u64 a, %0, " SLOT_OFFSET(A) "; add.u64 b, %1, " SLOT_OFFSET(B) "; " WGMMA_TEXT(n, D, A, B, density, modifier) \
      TEXT_##D(n) ", a, b" SPARSITY_##density ", 1" IMMEDIATES_##A(", 1, 1", ", 0, 0") ";\n"

#define RUN_CHAIN(D, n) \
  asm volatile("{ .reg .b64 a, b; " WGMMA_FENCE CHAIN_##D(LINK, WGMMA_FENCE, n) WGMMA_WAIT "}" \
               : "+l"(a_descriptor), "+l"(b_descriptor), "+r"(pattern) \
                 SUMS_##D(3, 4, 5, 6, 3, 4) COLUMNS_##n(SUMS_##D) \
               :: "memory")
#define CHAIN_KERNEL(D, n) \
  KERNEL(D##_n##n, \
         (Tile a_tile, Tile b_tile, const u32 *metadata, const uint4 *a, const uint4 *b, \
          Fragment<Register_##D, REGISTERS_##D(n)> *d), \
         u64 a_descriptor = stage_tile(a, a_tile), b_descriptor = stage_tile(b, b_tile); \
         u32 pattern = metadata[threadIdx.x]; \
         auto sums = d[threadIdx.x]; \
         RUN_CHAIN(D, n); \
         d[threadIdx.x] = sums)
WGMMA_CHAINS(CHAIN_KERNEL)
