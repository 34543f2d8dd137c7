// Runs a grid. Clusters run one after another, and the warps of a cluster take turns, in rounds. Threads that spin
// may be waiting for a later block, so when rounds go by and no memory changes, more clusters are started. Once no
// more can be, a repeat of the whole machine's state proves a deadlock.
#include "executor/ptx/async/async.h"
#include "executor/ptx/machine.h"

#include <stdlib.h>

enum {
  QUIET_ROUNDS_TO_GROW = 64,
  BUSY_ROUNDS_TO_GROW = 4096, // for threads that write as they spin
  QUIET_ROUNDS_TO_SUSPECT = 1024,
  LONGEST_CYCLE = 4, // in rounds
};

#define FOR_WARPS(warp, machine, cluster) \
  for (Warp *warp = (cluster)->blocks->warps; \
       warp < (cluster)->blocks->warps + (machine)->cluster_blocks * (machine)->block_warps; warp++)

static Dim3 clusters_in_grid(const Machine *machine) {
  return (Dim3){machine->grid.x / machine->cluster.x, machine->grid.y / machine->cluster.y,
                machine->grid.z / machine->cluster.z};
}

static void place_block(Machine *machine, Cluster *cluster, unsigned rank, Warp *warps) {
  Dim3 size = machine->cluster, within = unflatten(rank, size), index = cluster->index;
  Block *block = &cluster->blocks[rank];
  *block = (Block){.machine = machine,
                   .cluster = cluster,
                   .index = {index.x * size.x + within.x, index.y * size.y + within.y, index.z * size.z + within.z},
                   .index_in_cluster = within,
                   .rank = rank,
                   .warps = warps,
                   .live_warps = machine->block_warps,
                   .shared = cluster->shared + (size_t)rank * machine->shared_stride};
  for (unsigned i = 0; i < machine->block_warps; i++)
    warps[i] = (Warp){.target = machine->module->target,
                      .index = i,
                      .instruction = machine->kernel->instructions,
                      .machine = machine,
                      .block = block,
                      .state = arena_allocate(&cluster->arena, sizeof(WarpState))};
}

static void start_warp(Machine *machine, Warp *warp) {
  unsigned threads = machine->block_threads - warp->index * WARP_SIZE;
  WarpState *state = warp->state;
  warp->active = state->live = threads >= WARP_SIZE ? ALL_LANES : lane_bit[threads] - 1;
  Frame *frame = enter_frame(warp, NULL, NULL, machine->kernel, state->live);
  divert(warp, (Path){state->live, PATH_READY, frame, machine->kernel->instructions, NULL});
}

// With the race detector's four bytes of history for each one.
static size_t shared_working_bytes(const Machine *machine) {
  return (size_t)5 * machine->cluster_blocks * machine->shared_stride;
}

static void charge_race_detection(void *context, size_t bytes) {
  Cluster *cluster = context;
  reserve_working_bytes(cluster->blocks->warps, bytes);
  cluster->race_bytes += bytes;
}

static void start_cluster(Machine *machine) {
  unsigned warp_count = machine->cluster_blocks * machine->block_warps;
  size_t shared_bytes = (size_t)machine->cluster_blocks * machine->shared_stride;
  Cluster *cluster = allocate_zeroed(1, sizeof *cluster);
  cluster->index = unflatten(machine->started_clusters++, clusters_in_grid(machine));
  cluster->live_blocks = machine->cluster_blocks;
  cluster->blocks = arena_allocate(&cluster->arena, machine->cluster_blocks * sizeof(Block));
  cluster->shared = memset(arena_allocate(&cluster->arena, shared_bytes), UNINITIALIZED_BYTE, shared_bytes);
  if (shared_bytes) {
    cluster->races = new_race_detector(warp_count, WARP_SIZE, shared_bytes);
    race_charge_growth(cluster->races, charge_race_detection, cluster);
  }
  Warp *warps = arena_allocate(&cluster->arena, warp_count * sizeof(Warp));
  for (unsigned rank = 0; rank < machine->cluster_blocks; rank++)
    place_block(machine, cluster, rank, warps + rank * machine->block_warps);
  machine->working_bytes += shared_working_bytes(machine);
  PUSH(machine->resident, cluster);
  require_working_bytes(warps, sizeof(Row) * machine->kernel->row_count * warp_count);
  FOR_WARPS(warp, machine, cluster) start_warp(machine, warp);
}

static void free_cluster(Machine *machine, Cluster *cluster) {
  FOR_WARPS(warp, machine, cluster) free_frames(warp);
  machine->working_bytes -= shared_working_bytes(machine) + cluster->race_bytes;
  free_operations(cluster);
  free_race_detector(cluster->races);
  free_arena(&cluster->arena);
  free(cluster);
}

void free_resident_clusters(Machine *machine) {
  for (size_t i = 0; i < machine->resident.count; i++) free_cluster(machine, machine->resident.items[i]);
  free(machine->resident.items);
}

static bool gpu_would_start_cluster(const Machine *machine) {
  return machine->started_clusters < volume(clusters_in_grid(machine)) &&
         (machine->resident.count + 1) * machine->cluster_blocks * machine->block_warps <= MAX_RESIDENT_WARPS;
}

static bool can_start_cluster(const Machine *machine) {
  return gpu_would_start_cluster(machine) && machine->working_bytes < MAX_WORKING_BYTES / 2;
}

// It is no deadlock if only our want of memory keeps later blocks from running.
static _Noreturn void report_stall(Machine *machine) {
  Cluster *oldest = machine->resident.items[0];
  if (gpu_would_start_cluster(machine)) require_working_bytes(oldest->blocks->warps, MAX_WORKING_BYTES);
  report_deadlock(machine, oldest);
}

static void address_shared_variables(Machine *machine, unsigned rank) {
  if (machine->addressed_rank == rank) return;
  machine->addressed_rank = rank;
  for (size_t i = 0; i < machine->shared_variables.count; i++) {
    const Symbol *variable = machine->shared_variables.items[i];
    FOR_ALL_LANES(lane) variable->address[lane] = rank << SHARED_RANK_SHIFT | variable->place;
  }
}

// A warp that only waits can still be the one to notice that a barrier is complete, which frees warps that have
// already been asked. So a cluster is stuck only after two passes in which nothing ran.
static void run_cluster(Machine *machine, Cluster *cluster) {
  for (int pass = 0; pass < 2; pass++) {
    bool ran = false;
    FOR_WARPS(warp, machine, cluster) {
      if (!warp->state->live) continue;
      address_shared_variables(machine, warp->block->rank);
      ran |= run_warp(warp);
    }
    if (!cluster->live_blocks) finish_operations(cluster);
    if (ran) return;
  }
  report_deadlock(machine, cluster);
}

// Returns whether a cluster ended.
static bool run_round(Machine *machine) {
  for (size_t i = 0; i < machine->resident.count; i++) run_cluster(machine, machine->resident.items[i]);
  size_t count = machine->resident.count;
  machine->resident.count = 0;
  for (size_t i = 0; i < count; i++) {
    Cluster *cluster = machine->resident.items[i];
    if (cluster->live_blocks)
      machine->resident.items[machine->resident.count++] = cluster;
    else
      free_cluster(machine, cluster);
  }
  return machine->resident.count < count;
}

static uint64_t hash_warp(uint64_t hash, const WarpState *state) {
  FOR_WAITING_PATHS(path, state) {
    uintptr_t place[] = {path->lanes, (uintptr_t)path->next};
    hash = hash_bytes(hash, place, sizeof place);
    for (const Frame *frame = path->frame; frame; frame = frame->caller)
      hash = hash_bytes(hash, frame->registers, frame->function->first_temporary_row * sizeof(Row));
  }
  hash = hash_bytes(hash, state->stack.bytes, (size_t)state->stack.stride * WARP_SIZE);
  return hash_bytes(hash, state->alloca_memory.bytes, (size_t)state->alloca_memory.stride * WARP_SIZE);
}

static uint64_t hash_machine(const Machine *machine) {
  uint64_t hash = machine->clock_readings;
  for (size_t i = 0; i < machine->resident.count; i++) {
    const Cluster *cluster = machine->resident.items[i];
    hash = hash_bytes(hash, cluster->shared, (size_t)machine->cluster_blocks * machine->shared_stride);
    FOR_WARPS(warp, machine, cluster) hash = hash_warp(hash, warp->state);
  }
  return hash;
}

// Hashing is slow, so it is done only for a few rounds after each power of two.
static bool state_repeats(const Machine *machine, uint64_t quiet_rounds, uint64_t *remembered) {
  if (quiet_rounds < QUIET_ROUNDS_TO_SUSPECT) return false;
  uint64_t since = quiet_rounds - (UINT64_C(1) << (63 - __builtin_clzll(quiet_rounds)));
  if (!since) *remembered = hash_machine(machine);
  return since && since <= LONGEST_CYCLE && hash_machine(machine) == *remembered;
}

void run_grid(Machine *machine) {
  uint64_t rounds = 0, quiet_rounds = 0, remembered = 0;
  machine->addressed_rank = UINT32_MAX;
  while (machine->resident.count || can_start_cluster(machine)) {
    if (!machine->resident.count) start_cluster(machine);
    uint64_t changes = machine->changes;
    bool ended = run_round(machine);
    rounds = ended ? 0 : rounds + 1;
    quiet_rounds = ended || machine->changes != changes ? 0 : quiet_rounds + 1;
    if (can_start_cluster(machine) && (quiet_rounds >= QUIET_ROUNDS_TO_GROW || rounds >= BUSY_ROUNDS_TO_GROW)) {
      for (size_t more = machine->resident.count; more && can_start_cluster(machine); more--) start_cluster(machine);
      rounds = quiet_rounds = 0;
    } else if (state_repeats(machine, quiet_rounds, &remembered)) {
      report_stall(machine);
    }
  }
}
