// The state of a launch: clusters of blocks of warps, and within each warp the paths that its lanes are on.
//
// Lanes at the same instruction of the same frame form a path and run together. A frame is one activation of a
// function, shared by all the lanes that got there through the same calls. Everything runs on one host thread, in
// an order that depends only on the code and its inputs.
#pragma once

#include "executor/common/race.h"
#include "executor/ptx/access.h"
#include "executor/ptx/module.h"

enum {
  MAX_BLOCK_THREADS = 1024,
  MAX_CLUSTER_BLOCKS = 16,
  MAX_RESIDENT_WARPS = 132 * 64, // as on an H100
  BARRIER_COUNT = 16,
  DEFAULT_HEAP_BYTES = 8 << 20, // as CUDA's
};

// Where shared and local memory appear among generic addresses. No host address is this high. As on an H100, the
// low half of a generic address serves as a shared one, and not as a local one.
#define SHARED_WINDOW UINT64_C(0x0100000000000000)
#define LOCAL_WINDOW UINT64_C(0x0200000020000000)

typedef struct {
  Executor base;
  RegionTable memory;
  Map heap; // the sizes of the blocks that device code got from malloc()
  Arena arena;
  size_t heap_bytes, heap_limit;
  const struct Builtin *own_builtins; // NULL, or replacements for the executor's, up to one with no name
  uint64_t launch_count;
} PtxExecutor;

typedef struct Frame {
  const Function *function;
  const Instruction *call; // in the caller; NULL for the kernel's frame
  struct Frame *caller, *callees, *sibling;
  LaneMask lanes; // those in this function or in one that it called
  unsigned depth;
  uint32_t local_start, local_end;
  uint32_t callers_alloca_bytes[WARP_SIZE];
  Row *registers;
} Frame;

// Asks parked lanes, which are `warp->active`, whether they can go on. It finishes the instruction for those that
// can, and returns them.
typedef LaneMask Resume(Warp *, const Instruction *);

typedef enum {
  PATH_READY,
  PATH_YIELDED,   // it has had its turn
  PATH_GATHERING, // at an .aligned instruction, until the rest of the warp comes
  PATH_PARKED,    // inside an instruction, until `resume` lets it go
} PathStatus;

typedef struct {
  LaneMask lanes;
  PathStatus status;
  Frame *frame;
  const Instruction *next;
  Resume *resume;
} Path;

// The same number of bytes for each lane. It grows as needed.
typedef struct {
  uint8_t *bytes;
  uint32_t stride;
} LaneMemory;

// What lanes bring to shfl, vote, match, redux and their kin, and what they take away.
typedef struct {
  Row values, results;
  uint8_t sources[WARP_SIZE];
  LaneMask members[WARP_SIZE];
  const struct Collective *kinds[WARP_SIZE];
  LaneMask waiting, finished, predicates;
} Exchange;

typedef struct WarpState {
  Path running;        // its `next` is not kept up to date
  uint32_t rank_limit; // the running path stops at an instruction of this rank or above
  int turn_left;
  bool polled; // since the last loop iteration
  LaneMask live;
  unsigned ready_count, waiting_count;
  Path ready[WARP_SIZE];   // in order, with the one furthest behind last
  Path waiting[WARP_SIZE]; // those with any other status

  Frame *kernel_frame;
  LaneMemory stack, alloca_memory;
  uint32_t alloca_bytes[WARP_SIZE];

  Exchange exchange;
  LaneMask at_barrier[BARRIER_COUNT], barrier_votes, past_barrier;
  unsigned barrier_warps;                           // the count that the first lanes at a barrier gave
  uint32_t barrier_true_count, barrier_voter_count; // of the barrier that let it past
  LaneMask at_cluster_barrier, past_cluster_barrier;
} WarpState;

typedef struct {
  unsigned arrived_warps, expected_warps; // expecting 0 means every warp that has not exited
  uint32_t waiting_warps;                 // a bit each
  bool reduces;
  unsigned true_count, voter_count;
  SyncPoint order;
} Barrier;

typedef struct Block {
  struct Machine *machine;
  struct Cluster *cluster;
  Dim3 index, index_in_cluster;
  unsigned rank;
  Warp *warps;
  unsigned live_warps;
  uint8_t *shared; // the byte at SHARED_START
  Barrier barriers[BARRIER_COUNT];
  SyncPoint exits;
} Block;

typedef struct Cluster {
  Arena arena; // for whatever lives as long as the cluster
  Dim3 index;
  Block *blocks;
  unsigned live_blocks;
  uint8_t *shared;     // of all its blocks, `shared_stride` apart
  RaceDetector *races; // NULL if the kernel has no shared memory
  size_t race_bytes;   // what it has grown by, which counts among the machine's working bytes
  SyncPoint barrier_arrivals, barrier_passed;
  struct AsyncState *async; // NULL until an asynchronous instruction runs
} Cluster;

typedef struct Machine {
  PtxExecutor *executor;
  PtxModule *module;
  const Function *kernel;
  Dim3 grid, block, cluster;
  bool explicit_cluster;
  bool loads_noncoherently; // only then are writes to global memory noted
  unsigned block_threads, block_warps, cluster_blocks;
  uint8_t *parameters;

  SymbolList shared_variables;
  unsigned addressed_rank; // the block that their address rows point into
  uint32_t shared_bytes, dynamic_shared_bytes, shared_stride;

  uint32_t region_hints[64]; // by line: the index of the region that an access there last fell in

  VECTOR(Cluster *) resident;
  VECTOR(Frame *) spare_frames;
  uint64_t started_clusters;
  size_t working_bytes;
  uint64_t changes; // counts writes that other threads could see
  uint64_t clock, clock_readings;
  uint64_t steps_left;

  void *on_failure; // a jmp_buf
  ExecStatus status;
} Machine;

static inline uint64_t volume(Dim3 size) { return (uint64_t)size.x * size.y * size.z; }
static inline Dim3 unflatten(uint64_t index, Dim3 size) {
  return (Dim3){index % size.x, index / size.x % size.y, index / size.x / size.y};
}
static inline Machine *machine_of(const Warp *warp) { return warp->machine; }
// For each loop iteration and call. With no step_limit, the count wraps around and never ends.
static inline void count_step(Warp *warp) {
  if (!--machine_of(warp)->steps_left) warp_unresolved(warp, "the launch has reached its step limit");
}

// launch.c
ExecStatus launch_kernel(PtxExecutor *, PtxModule *, Function *kernel, const Launch *);

// grid.c
void run_grid(Machine *);
void free_resident_clusters(Machine *);

// scheduler.c
#define FOR_WAITING_PATHS(path, state) \
  for (const Path *path = (state)->waiting; path < (state)->waiting + (state)->waiting_count; path++)
// Runs until every lane has exited, is waiting, or has had its turn. Returns whether anything ran.
bool run_warp(Warp *);
// Takes the path's lanes off the running path, and puts them on that one.
void divert(Warp *, Path);
void jump(Warp *, LaneMask, const Instruction *target);
// Holds the active lanes inside the running instruction until `resume` lets them go. It is asked at once, and then
// whenever the warp is scheduled. If no thread can ever go on, that is reported as a deadlock.
void park(Warp *, Resume *resume);
// Says that the running lanes may be waiting in a loop for another thread, which should then get a turn soon.
static inline void note_polling(Warp *warp) { warp->state->polled = true; }
void exit_lanes(Warp *, LaneMask);

// frame.c
// Both end the launch unless so many more fit in MAX_WORKING_BYTES. The second also counts them.
void require_working_bytes(Warp *, size_t);
void reserve_working_bytes(Warp *, size_t);
void grow_lane_memory(Warp *, LaneMemory *, uint32_t bytes_for_each_lane);
// `caller` and `call` are NULL for the kernel.
Frame *enter_frame(Warp *, Frame *caller, const Instruction *call, const Function *, LaneMask);
void leave_frame(Warp *, Frame *, LaneMask);
void free_frames(Warp *);
void free_spare_frames(Machine *);
static inline uint8_t *local_bytes(const Warp *warp, unsigned lane, uint32_t address) {
  return warp->state->stack.bytes + (size_t)lane * warp->state->stack.stride + (address - LOCAL_START);
}

// fault.c
// Each thread of the cluster has exited, waits, or spins with nothing changing.
_Noreturn void report_deadlock(Machine *, Cluster *);
_Noreturn void report_partial_warp(Warp *);

// access.c: race detection. Other kinds of synchronisation use race.h with these two.
static inline RaceDetector *races_of(const Warp *warp) { return warp->block->cluster->races; }
static inline Threads threads_of(const Warp *warp, LaneMask lanes) {
  return (Threads){warp->block->rank * machine_of(warp)->block_warps + warp->index, lanes};
}
static inline bool is_shared_memory(const Warp *warp, const uint8_t *bytes) {
  const Machine *machine = machine_of(warp);
  return (uintptr_t)bytes - (uintptr_t)warp->block->cluster->shared < machine->cluster_blocks * machine->shared_stride;
}
// Checks an untracked access to these host bytes, if they are shared memory. See RaceAccess for `redundant`.
void check_for_race(Warp *, const Access *, LaneMask, const uint8_t *bytes, bool redundant);

// A generic address for one in a space, and the reverse.
uint64_t to_generic(const Warp *, Space, uint64_t address);
uint64_t from_generic(const Warp *, Space, uint64_t address);
