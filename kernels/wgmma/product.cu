// wgmma, one at a time. The fence, the product and the wait are one statement, so that even unoptimised code touches
// no register between them. The last kernel is written as real ones are.
#include "wgmma/tile.cuh"

#include "wgmma/product.def"

struct Operands {
  Tile a, b;
  u64 accumulates;
};

#define ACCUMULATOR_TEXT " {%0, %1, %2, %3, %4, %5, %6, %7}, "
#define ACCUMULATORS(type, d) \
  UPDATE_##type(d.at[0]), UPDATE_##type(d.at[1]), UPDATE_##type(d.at[2]), UPDATE_##type(d.at[3]), \
  UPDATE_##type(d.at[4]), UPDATE_##type(d.at[5]), UPDATE_##type(d.at[6]), UPDATE_##type(d.at[7])

#define FETCH_registers uint4 a_fragment = a[threadIdx.x]
#define FETCH_shared u64 a_descriptor = stage_tile(a, operands.a)
#define A_registers "r"(a_fragment.x), "r"(a_fragment.y), "r"(a_fragment.z), "r"(a_fragment.w)
#define A_shared "l"(a_descriptor), UNUSED, UNUSED, UNUSED
#define A_TEXT_registers "{%8, %9, %10, %11}"
#define A_TEXT_shared "%8"

#define METADATA_dense UNUSED
#define METADATA_sparse "r"(metadata[threadIdx.x])
#define METADATA_TEXT_dense(selector) ""
#define METADATA_TEXT_sparse(selector) ", %13, " #selector

#define SCALE_variable "r"((u32)operands.accumulates)
#define SCALE_one "n"(1)
#define SCALE_zero "n"(0)
#define SCALE_TEXT_variable ", accumulates"
#define SCALE_TEXT_one ", %14"
#define SCALE_TEXT_zero ", %14"
#define BEFORE_variable ".reg .pred accumulates; setp.ne.u32 accumulates, %14, 0; "
#define BEFORE_one ""
#define BEFORE_zero ""

#define SIGNS_none ", 1, 1"
#define SIGNS_a ", -1, 1"
#define SIGNS_b ", 1, -1"
#define SIGNS_both ", -1, -1"
#define TRANSPOSES_shared_none ", 0, 0"
#define TRANSPOSES_shared_a ", 1, 0"
#define TRANSPOSES_shared_b ", 0, 1"
#define TRANSPOSES_shared_both ", 1, 1"
#define TRANSPOSES_registers_none ", 0"
#define TRANSPOSES_registers_b ", 1"

#define OPERAND_TEXT(density, source, selector, scale) \
  ACCUMULATOR_TEXT A_TEXT_##source ", %12" METADATA_TEXT_##density(selector) SCALE_TEXT_##scale
#define MULTIPLY(density, source, modifier, selector, scale, negated, transposed, D, A, B) \
  asm volatile("{ " BEFORE_##scale WGMMA_FENCE WGMMA_TEXT(N_##D, D, A, B, density, modifier) \
               OPERAND_TEXT(density, source, selector, scale) \
               IMMEDIATES_##A(SIGNS_##negated, TRANSPOSES_##source##_##transposed) "; " WGMMA_WAIT "}" \
               : ACCUMULATORS(D, sums) \
               : A_##source, "l"(b_descriptor), METADATA_##density, SCALE_##scale \
               : "memory")
#define PRODUCT_KERNEL(density, source, modifier, selector, scale, negated, transposed, D, A, B) \
  KERNEL(PRODUCT_NAME(density, source, modifier, selector, scale, negated, transposed, D, A, B), \
         (Operands operands, [[maybe_unused]] const u32 *metadata, const uint4 *a, const uint4 *b, \
          Fragment<Register_##D, 8> *d), \
         FETCH_##source; \
         u64 b_descriptor = stage_tile(b, operands.b); \
         auto sums = d[threadIdx.x]; \
         MULTIPLY(density, source, modifier, selector, scale, negated, transposed, D, A, B); \
         d[threadIdx.x] = sums)
WGMMA_PRODUCTS(PRODUCT_KERNEL)

enum { SLOTS = 2, CONSUMERS = GEMM_WARPGROUPS * WARPGROUP_THREADS };

struct __align__(1024) Stage {
  u16 a[GEMM_WARPGROUPS][WGMMA_ROWS][GEMM_STAGE_DEPTH], b[N_f32][GEMM_STAGE_DEPTH];
};

struct Pipeline {
  Stage stages[SLOTS];
  u64 full[SLOTS], empty[SLOTS];
};

__device__ inline void load_tile(void *tile, const void *map, u32 step, u64 *barrier) {
  asm volatile("cp.async.bulk.tensor.2d" ROUTE_cluster " [%0], [%1, {%2, %3}], [%4];" ::ADDRESS_shared(tile), "l"(map),
               "r"(step * GEMM_STAGE_DEPTH), "r"(0), ADDRESS_shared(barrier)
               : "memory");
}

__device__ inline void produce(Pipeline &pipeline, const void *a_map, const void *b_map) {
#pragma unroll 1
  for (u32 step = 0; step < GEMM_STEPS; step++) {
    u32 slot = step % SLOTS;
    wait_for_phase(&pipeline.empty[slot], (step / SLOTS + 1) % 2);
    arrive_and_expect(&pipeline.full[slot], sizeof(Stage));
    load_tile(pipeline.stages[slot].a, a_map, step, &pipeline.full[slot]);
    load_tile(pipeline.stages[slot].b, b_map, step, &pipeline.full[slot]);
  }
}

// Rows of 128 bytes, swizzled, with 1024 bytes from one group of eight to the next.
__device__ inline u64 describe(const u16 *matrix) {
  return 1ULL << 62 | (1024ULL >> 4) << 32 | descriptor_address(matrix);
}

// One group stays in flight while the stage before it is handed back.
__device__ inline void consume(Pipeline &pipeline, Fragment<f32, 8> &sums) {
#pragma unroll 1
  for (u32 step = 0; step < GEMM_STEPS; step++) {
    const Stage &stage = pipeline.stages[step % SLOTS];
    wait_until([&] { return has_ended(&pipeline.full[step % SLOTS], step / SLOTS % 2); });
    asm volatile(WGMMA_FENCE : ACCUMULATORS(f32, sums)::"memory");
    for (u32 k = 0; k < GEMM_STAGE_DEPTH; k += K_dense_f16)
      asm volatile(WGMMA_TEXT(N_f32, f32, f16, f16, dense, plain) ACCUMULATOR_TEXT "%8, %9, 1, 1, 1, 0, 0;"
                   : ACCUMULATORS(f32, sums)
                   : "l"(describe(&stage.a[threadIdx.x / WARPGROUP_THREADS][0][k])), "l"(describe(&stage.b[0][k]))
                   : "memory");
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (step > 0) asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&pipeline.empty[(step - 1) % SLOTS]) : "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : ACCUMULATORS(f32, sums)::"memory");
}

__device__ inline void run_pipeline(Fragment<f32, 8> *d, const void *a_map, const void *b_map) {
  Pipeline &pipeline = *(Pipeline *)shared_chunks;
  for (u32 slot = 0; slot < SLOTS; slot++) {
    share_mbarrier(&pipeline.full[slot], 1);
    share_mbarrier(&pipeline.empty[slot], CONSUMERS);
  }
  if (threadIdx.x == CONSUMERS) produce(pipeline, a_map, b_map);
  if (threadIdx.x >= CONSUMERS) return;
  auto sums = d[threadIdx.x];
  consume(pipeline, sums);
  d[threadIdx.x] = sums;
}

KERNEL(pipelined_gemm, (const void *, const void *, Fragment<f32, 8> *d, const void *a_map, const void *b_map),
       run_pipeline(d, a_map, b_map))
