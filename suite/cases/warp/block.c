#include "suite/cases/program.h"

// The lanes of t's warp that loop for at least as long as it does.
static uint32_t lanes_as_long(const uint32_t *a, unsigned t) {
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < 32; lane++) lanes |= (uint32_t)(a[t / 32 * 32 + lane] % 8 >= a[t] % 8) << lane;
  return lanes;
}

#define BARRIER "bar.sync|barrier.sync"
#define REDUCTION "bar.red|barrier.red"
#define LANE_BIT (UINT32_C(1) << t % 32)

#define PROGRAMS(X) \
  X(syncthreads, NULL, BARRIER, a[t ^ 101]) \
  X(syncthreads_in_function, NULL, BARRIER, a[t ^ 101]) \
  X(syncwarp, NULL, "bar.warp.sync", a[t ^ 21]) \
  X(syncwarp_halves, NULL, "bar.warp.sync", a[t ^ 13]) \
  X(barrier_sync, NULL, BARRIER, a[t ^ 101]) \
  X(barrier_sync_count, NULL, BARRIER, a[t ^ 45]) \
  X(ptx_bar_named, NULL, "bar.sync", a[t ^ 45]) \
  X(ptx_barrier_aligned, NULL, "barrier.sync.aligned", a[t ^ 101]) \
  X(ptx_barrier_diverged, NULL, "barrier.sync", a[t ^ 101]) \
  X(ptx_bar_arrive, NULL, "bar.arrive", t < 64 ? t : a[127 - t]) \
  X(syncthreads_count, NULL, REDUCTION, count_odd_words(a, 0, PROGRAM_THREADS)) \
  X(syncthreads_and, NULL, REDUCTION, count_odd_words(a, 0, PROGRAM_THREADS) == PROGRAM_THREADS) \
  X(syncthreads_or, NULL, REDUCTION, count_odd_words(a, 0, PROGRAM_THREADS) > 0) \
  X(syncthreads_count_sunk, NULL, REDUCTION, a[t] & 2 ? count_odd_words(a, 0, PROGRAM_THREADS) * a[t ^ 1] : t) \
  X(ptx_bar_red_popc_named, NULL, "bar.red.popc", 64 - count_odd_words(a, t / 64 * 64, 64)) \
  X(ptx_barrier_red_and_named, NULL, "barrier.red.and", count_odd_words(a, t / 64 * 64, 64) == 64) \
  X(ptx_barrier_red_or_named, NULL, "barrier.red.or", count_odd_words(a, t / 64 * 64, 64) < 64) \
  X(tree_sum, NULL, BARRIER, sum_of_words(a, 0, PROGRAM_THREADS)) \
  X(shuffle_scan, NULL, "shfl.sync", sum_of_words(a, t / 32 * 32, t % 32 + 1)) \
  X(butterfly_sum, NULL, "shfl.sync", sum_of_words(a, t / 32 * 32, 32)) \
  X(ballot_in_loop, NULL, "vote.sync", lanes_as_long(a, t)) \
  X(activemask, NULL, NULL, a[t] & 1 ? LANE_BIT : 0) \
  X(ptx_elect, "elect", "elect.sync", 1) \
  X(ptx_laneid, NULL, NULL, t % 32) \
  X(ptx_lanemask_eq, NULL, NULL, LANE_BIT) \
  X(ptx_lanemask_lt, NULL, NULL, ~(UINT32_MAX << t % 32)) \
  X(ptx_lanemask_le, NULL, NULL, UINT32_MAX >> (31 - t % 32)) \
  X(ptx_lanemask_gt, NULL, NULL, ~(UINT32_MAX >> (31 - t % 32))) \
  X(ptx_lanemask_ge, NULL, NULL, UINT32_MAX << t % 32) \
  X(ptx_dynamic_smem_size, NULL, NULL, 4 * PROGRAM_THREADS) \
  X(warp_size, NULL, NULL, 32)
PROGRAMS(DEFINE_PROGRAM)

static void prepare_coordinates(Trial *trial, const void *parameters) {
  (void)parameters;
  static const unsigned sizes[] = {4, 3, 2, 5, 7, 2}; // of the grid, then of a block
  static const unsigned shifts[] = {12, 16, 20, 0, 4, 8};
  trial->grid = (Dim3){sizes[0], sizes[1], sizes[2]};
  trial->block = (Dim3){sizes[3], sizes[4], sizes[5]};
  size_t count = 1;
  for (size_t axis = 0; axis < COUNT_OF(sizes); axis++) count *= sizes[axis];
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, TYPE_u32, count);
  for (size_t i = 0; i < count; i++) {
    uint32_t digits = trial->block.z << 24;
    for (size_t axis = 0, rest = i; axis < COUNT_OF(sizes); rest /= sizes[axis++])
      digits |= rest % sizes[axis] << shifts[axis];
    expect_bits(d, i, digits);
  }
}

static const Case cases[] = {{.kernel = "coordinates", .prepare = prepare_coordinates}, PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(warp, block, "cuda", cases);
