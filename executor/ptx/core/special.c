// Special registers. The machine that they describe has the H100's shape. Its clock advances only when it is read
// or a thread sleeps, so a run is repeatable and a loop that waits for it still ends.
#include "executor/ptx/core/core.h"

enum { PROCESSOR_COUNT = 132, WARPS_IN_PROCESSOR = 64, TICKS_IN_READING = 1000 };

// Name, and its value for `lane`.
#define SCALAR_REGISTERS(X) \
  X(laneid, lane) \
  X(warpid, warp->index) \
  X(nwarpid, WARPS_IN_PROCESSOR) \
  X(smid, (block->index.x + machine->grid.x * (block->index.y + machine->grid.y * block->index.z)) % PROCESSOR_COUNT) \
  X(nsmid, PROCESSOR_COUNT) \
  X(gridid, machine->executor->launch_count) \
  X(cluster_ctarank, block->rank) \
  X(cluster_nctarank, machine->cluster_blocks) \
  X(is_explicit_cluster, machine->explicit_cluster ? ALL_LANES : 0) \
  X(lanemask_eq, lane_bit[lane]) \
  X(lanemask_lt, lane_bit[lane] - 1) \
  X(lanemask_le, lane_bit[lane] * 2 - 1) \
  X(lanemask_gt, ~(lane_bit[lane] * 2 - 1)) \
  X(lanemask_ge, ~(lane_bit[lane] - 1)) \
  X(dynamic_smem_size, machine->dynamic_shared_bytes) \
  X(total_smem_size, align_up(machine->shared_bytes, warp->target.sm >= 80 ? 128 : 256))

// Name, and the part of the clock that it shows.
#define CLOCK_REGISTERS(X) \
  X(clock, (uint32_t)machine->clock) \
  X(clock_hi, machine->clock >> 32) \
  X(clock64, machine->clock) \
  X(globaltimer, machine->clock) \
  X(globaltimer_lo, (uint32_t)machine->clock) \
  X(globaltimer_hi, machine->clock >> 32)

// Name, and its value along `axis`.
#define VECTOR_REGISTERS(X) \
  X(tid, thread_along(machine->block, warp->index * WARP_SIZE + lane, axis)) \
  X(ntid, along(machine->block, axis)) \
  X(ctaid, along(block->index, axis)) \
  X(nctaid, along(machine->grid, axis)) \
  X(clusterid, along(block->cluster->index, axis)) \
  X(nclusterid, along(machine->grid, axis) / along(machine->cluster, axis)) \
  X(cluster_ctaid, along(block->index_in_cluster, axis)) \
  X(cluster_nctaid, along(machine->cluster, axis))

static unsigned along(Dim3 size, int axis) { return axis == 0 ? size.x : axis == 1 ? size.y : size.z; }

static unsigned thread_along(Dim3 size, unsigned thread, int axis) {
  if (axis == 0) return thread < size.x ? thread : thread % size.x;
  return axis == 1 ? thread / size.x % size.y : thread / (size.x * size.y);
}

struct SpecialRegister {
  const char *name, *component;
  void (*read)(const Warp *, int axis, uint64_t *restrict values);
  int axis;
  bool ticks;
};

#define DEFINE_READER(name, value) \
  static void read_##name(const Warp *warp, int axis, uint64_t *restrict values) { \
    const Block *block = warp->block; \
    const Machine *machine = block->machine; \
    (void)machine, (void)axis; \
    FOR_ALL_LANES(lane) values[lane] = (value); \
  }
SCALAR_REGISTERS(DEFINE_READER)
CLOCK_REGISTERS(DEFINE_READER)
VECTOR_REGISTERS(DEFINE_READER)

#define LIST_SCALAR(name, value) {"%" #name, "", read_##name, 0, false},
#define LIST_CLOCK(name, value) {"%" #name, "", read_##name, 0, true},
#define LIST_VECTOR(name, value) \
  {"%" #name, "x", read_##name, 0, false}, {"%" #name, "y", read_##name, 1, false}, \
  {"%" #name, "z", read_##name, 2, false},
static const SpecialRegister special_registers[] = {VECTOR_REGISTERS(LIST_VECTOR) SCALAR_REGISTERS(LIST_SCALAR)
                                                        CLOCK_REGISTERS(LIST_CLOCK)};

const SpecialRegister *find_special_register(Text name, Text component, bool is_predicate) {
  for (const SpecialRegister *special = special_registers; special < special_registers + COUNT_OF(special_registers);
       special++)
    if (text_is(name, special->name) &&
        (component.length ? text_is(component, special->component) : !*special->component))
      return is_predicate == (special->read == read_is_explicit_cluster) ? special : NULL;
  return NULL;
}

// The register is a hidden one that only the next instruction reads, so inactive lanes may be written too.
void run_read_special(Warp *warp, const Instruction *instruction) {
  const SpecialRegister *special = instruction->details;
  machine_of(warp)->clock_readings += special->ticks;
  machine_of(warp)->clock += special->ticks ? TICKS_IN_READING : 0;
  special->read(warp, special->axis, register_row(warp, &instruction->operands[0]));
}
