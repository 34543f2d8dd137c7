// Clusters whose size the launch gives.
#include "kernels/cluster/memory.def"
#include "suite/cases/async/trials.h"
#include "suite/cases/cluster/geometry.h"

static const Dim3 cluster_sizes[] = {{2, 3, 1}, {1, 2, 4}, {0, 0, 0}};

static void prepare_geometry(Trial *trial, const void *unused) {
  (void)unused;
  trial->cluster = cluster_sizes[trial->index];
  expect_geometry(trial, trial->cluster);
}

static void prepare_ranks(Trial *trial, const void *unused) {
  (void)unused;
  enum { ANSWERS = 8 };
  size_t blocks = launch_route(trial, VIA_ring);
  trial->block.x = 1;
  Buffer *out = add_buffer(trial, "out", ROLE_OUTPUT, TYPE_u32, blocks * ANSWERS);
  for (size_t block = 0; block < blocks; block++) {
    size_t next = (block + 1) % blocks;
    const size_t answers[ANSWERS] = {next, next, next, next, true, true, false, false};
    for (size_t i = 0; i < ANSWERS; i++) expect_bits(out, block * ANSWERS + i, answers[i]);
  }
}

#define BYTES_u32 4
#define BYTES_s32 4
#define BYTES_f32 4
#define BYTES_u64 8
#define BYTES_f64 8
#define PASS_ON(bytes) NULL, TRANSFER(VIA_ring, bytes, TYPE_u32, ATOMIC_exch)
#define PASS_WORDS PASS_ON(sizeof(uint32_t) * BLOCK_THREADS)

#define BARRIER_CASE(name, arrive, wait, fence) \
  {"barrier_" #name, NULL, "barrier.cluster.arrive" arrive " barrier.cluster.wait" wait, PASS_WORDS},
#define ACCESS_CASE(name, instruction) {"remote_" #name, NULL, instruction, PASS_WORDS},
#define STORE_CASE(type, Element, count) \
  {"async_store_" #type "x" #count, "async-store", "st.async" VECTOR_##count "." #type, \
   PASS_ON((size_t)BLOCK_THREADS * STORE_SPELLINGS * (count) * BYTES_##Element)},
#define REDUCTION_CASES(operation, type, Element) \
  {"bulk_" #operation "_" #Element, "bulk-copy", "cp.reduce.async.bulk" TO_OTHER_BLOCK "." #operation "." #type, NULL, \
   TRANSFER(VIA_ring, RING_BYTES, TYPE_##Element, ATOMIC_##operation)}, \
      {"async_" #operation "_" #Element, "async-store", "red.async." #operation "." #type, NULL, \
       TRANSFER(VIA_ring, (size_t)BLOCK_THREADS * REDUCTION_SPELLINGS * BYTES_##Element, TYPE_##Element, \
                ATOMIC_##operation)},

static const Case cases[] = {
    {.kernel = "geometry_intrinsics", .prepare = prepare_geometry, .trials = COUNT_OF(cluster_sizes)},
    {.kernel = "geometry_registers", .prepare = prepare_geometry, .trials = COUNT_OF(cluster_sizes)},
    {.kernel = "ranks", .instructions = "getctarank isspacep.shared::cluster", .prepare = prepare_ranks},
    {"bulk_copy", "bulk-copy", "cp.async.bulk" TO_OTHER_BLOCK, PASS_ON(RING_BYTES)},
    CLUSTER_BARRIERS(BARRIER_CASE) REMOTE_ACCESSES(ACCESS_CASE) ASYNC_STORES(STORE_CASE)
        SHARED_REDUCTIONS(REDUCTION_CASES)};
DEFINE_CASES(cluster, memory, "cuda cluster", cases);
