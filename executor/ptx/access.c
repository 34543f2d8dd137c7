// From device addresses to host bytes. An address leads to a window: the one allocation, block of shared memory or
// stack that could hold it. A warp's access nearly always lies within one window, and is then checked all at once.
#include "executor/common/written.h"
#include "executor/ptx/machine.h"

typedef struct {
  const char *name;
  uint64_t start, size; // in the instruction's own addresses
  uint8_t *bytes;
  uint32_t lane_stride; // for local memory, which each lane has to itself
  bool read_only;
  const Region *region; // NULL unless it is global memory
} Window;

static uint64_t address_mask(const PtxOperand *operand) { return UINT64_MAX >> (-operand->bits & 63); }

VECTORIZED void read_addresses(const Warp *warp, const PtxOperand *operand, uint64_t addresses[restrict WARP_SIZE]) {
  const uint64_t *base = read_row(warp, operand);
  uint64_t offset = operand->offset, mask = address_mask(operand);
  FOR_ALL_LANES(lane) addresses[lane] = (base[lane] + offset) & mask;
}

static bool is_within(uint64_t address, uint64_t window) { return (address - window) >> 32 == 0; }

Space space_of_generic(const Warp *warp, uint64_t address) {
  if (is_within(address, LOCAL_WINDOW)) return SPACE_LOCAL;
  if (!is_within(address, SHARED_WINDOW)) return SPACE_GLOBAL;
  return (uint32_t)address >> SHARED_RANK_SHIFT == warp->block->rank ? SPACE_SHARED : SPACE_CLUSTER;
}

// What turns an address in the space into a generic one.
static uint64_t generic_offset(const Warp *warp, Space space) {
  const Machine *machine = machine_of(warp);
  if (space == SPACE_SHARED || space == SPACE_CLUSTER) return SHARED_WINDOW;
  if (space == SPACE_LOCAL) return LOCAL_WINDOW;
  if (space == SPACE_CONST) return (uintptr_t)machine->module->const_bank;
  return space == SPACE_PARAM ? (uintptr_t)machine->parameters - KERNEL_PARAMETER_START : 0;
}

uint64_t to_generic(const Warp *warp, Space space, uint64_t address) {
  if (space == SPACE_GENERIC || space == SPACE_GLOBAL) return address;
  if (space == SPACE_PARAM && (uint32_t)address < KERNEL_PARAMETER_START) space = SPACE_LOCAL;
  return (uint32_t)address + generic_offset(warp, space); // as on a GPU, these spaces ignore the high half
}

uint64_t from_generic(const Warp *warp, Space space, uint64_t address) { return address - generic_offset(warp, space); }

static inline Window local_window(const Warp *warp, int lane, uint32_t address) {
  const WarpState *state = warp->state;
  if (address >= ALLOCA_START)
    return (Window){"memory from alloca",
                    LOCAL_WINDOW + ALLOCA_START,
                    state->alloca_bytes[lane],
                    state->alloca_memory.bytes,
                    state->alloca_memory.stride,
                    false,
                    NULL};
  return (Window){"the thread's stack",
                  LOCAL_WINDOW + LOCAL_START,
                  state->running.frame->local_end - LOCAL_START,
                  state->stack.bytes,
                  state->stack.stride,
                  false,
                  NULL};
}

static inline Window shared_window(Warp *warp, Space space, int lane, uint32_t address) {
  const Machine *machine = machine_of(warp);
  unsigned rank = address >> SHARED_RANK_SHIFT;
  if (space == SPACE_SHARED || rank >= machine->cluster_blocks) rank = warp->block->rank;
  const Block *block = &warp->block->cluster->blocks[rank];
  if (!block->live_warps)
    warp_fault(warp, lane, "access to the shared memory of block %u of the cluster, which has exited", rank);
  return (Window){"shared memory",
                  SHARED_WINDOW + (rank << SHARED_RANK_SHIFT) + SHARED_START,
                  machine->shared_bytes,
                  block->shared,
                  0,
                  false,
                  NULL};
}

// As region_below(). An instruction tends to stay with one region, which spares the search.
static inline const Region *find_global_region(const Warp *warp, uint64_t address) {
  Machine *machine = machine_of(warp);
  const RegionTable *table = &machine->executor->memory;
  uint32_t *hint = &machine->region_hints[warp->instruction->line % COUNT_OF(machine->region_hints)];
  if (*hint < table->regions.count) {
    const Region *hinted = &table->regions.items[*hint];
    if (address - hinted->start < hinted->size) return hinted;
  }
  const Region *region = region_below(table, address);
  if (region) *hint = region - table->regions.items;
  return region;
}

static inline Window global_window(const Warp *warp, uint64_t address) {
  const Region *region = find_global_region(warp, address);
  if (!region) return (Window){0};
  return (Window){"an allocation",   region->start, region->size, host_bytes(region->start), 0,
                  region->read_only, region};
}

// Finds the window that holds the address if any does, and otherwise the one that it was likely meant for.
static inline void find_window(Warp *warp, Space space, int lane, uint64_t address, Window *window) {
  Machine *machine = machine_of(warp);
  uint64_t generic = to_generic(warp, space, address);
  if (space != SPACE_GLOBAL && is_within(generic, LOCAL_WINDOW))
    *window = local_window(warp, lane, generic - LOCAL_WINDOW);
  else if (space != SPACE_GLOBAL && is_within(generic, SHARED_WINDOW))
    *window = shared_window(warp, space, lane, generic);
  else if (space == SPACE_PARAM)
    *window = (Window){"the kernel's parameters",
                       (uintptr_t)machine->parameters,
                       machine->kernel->parameter_bytes,
                       machine->parameters,
                       0,
                       true,
                       NULL};
  else if (space == SPACE_CONST && (uint32_t)address >= machine->module->const_bytes)
    *window = (Window){0};
  else
    *window = global_window(warp, generic);
  window->start -= generic - address;
}

static uint32_t alignment_of(const Access *access) {
  return access->alignment ? access->alignment : access->size ? access->size : 1;
}

static const char *verb(bool writes) { return writes ? "write" : "read"; }

static inline void check_bounds(Warp *warp, const Access *access, int lane, uint64_t address, const Window *window) {
  enum { NEARBY = 1 << 20 };
  uint64_t offset = address - window->start;
  if (access->size > window->size || offset > window->size - access->size) {
    if (window->name && offset + NEARBY < window->size + 2 * NEARBY)
      warp_fault(warp, lane, "out-of-bounds %s of %u bytes at offset %jd of %s, which has %ju bytes",
                 verb(access->writes), access->size, (intmax_t)offset, window->name, (uintmax_t)window->size);
    warp_fault(warp, lane, "out-of-bounds %s of %u bytes at address %#jx", verb(access->writes), access->size,
               (uintmax_t)address);
  }
  if (address & (alignment_of(access) - 1))
    warp_fault(warp, lane, "misaligned %s of %u bytes at offset %ju of %s: it needs an alignment of %u",
               verb(access->writes), access->size, (uintmax_t)offset, window->name, alignment_of(access));
  if (access->writes && window->read_only) warp_fault(warp, lane, "write to read-only memory");
}

static RaceAccess race_access(const Warp *warp, const Access *access, LaneMask lanes) {
  return (RaceAccess){.threads = threads_of(warp, lanes),
                      .size = access->size,
                      .site = warp->instruction->line,
                      .writes = access->writes,
                      .strong = access->strong,
                      .compares = access->compares,
                      .initializes = access->initializes};
}

void check_for_race(Warp *warp, const Access *access, LaneMask lanes, const uint8_t *bytes, bool redundant) {
  if (!is_shared_memory(warp, bytes)) return;
  const Machine *machine = machine_of(warp);
  RaceAccess made = race_access(warp, access, lanes);
  made.offset = bytes - warp->block->cluster->shared;
  made.redundant = redundant;
  Race race;
  if (!race_check(races_of(warp), &made, &race)) return;
  Dim3 block = warp->block->cluster->blocks[race.earlier_wave / machine->block_warps].index;
  Dim3 thread = unflatten(race.earlier_wave % machine->block_warps * WARP_SIZE + race.earlier_lane, machine->block);
  warp_fault(warp, race.lane,
             "race on shared memory at offset %u: nothing orders this %s after the %s at line %u by block (%u,%u,%u), "
             "thread (%u,%u,%u)",
             made.offset % machine->shared_stride, verb(access->writes), verb(race.earlier_writes), race.earlier_site,
             block.x, block.y, block.z, thread.x, thread.y, thread.z);
}

// A strong write often leaves a flag as it was, so its handler counts the change, if there is one.
static void count_change(Warp *warp, const Access *access, const Window *window) {
  machine_of(warp)->changes += access->writes && !access->strong && !window->lane_stride;
}

static inline bool concerns_coherence(const Warp *warp, const Access *access, const Region *region) {
  return region && (access->writes ? machine_of(warp)->loads_noncoherently : access->noncoherent && region->written);
}

static void check_coherence(Warp *warp, const Access *access, const Region *region, int lane, uint64_t address) {
  if (access->writes)
    note_written(region, address, access->size);
  else if (memchr(written_from(region, address), true, access->size))
    warp_fault(warp, lane, "non-coherent read of memory that this kernel has written, at offset %ju of an allocation",
               (uintmax_t)(address - region->start));
}

uint8_t *access_lane(Warp *warp, const Access *access, int lane, uint64_t address) {
  Window window;
  find_window(warp, access->space, lane, address, &window);
  check_bounds(warp, access, lane, address, &window);
  count_change(warp, access, &window);
  // A copy of no bytes may name address 0, where there is no window.
  uint8_t *bytes = host_bytes((uintptr_t)window.bytes + (size_t)lane * window.lane_stride + (address - window.start));
  if (RARELY(concerns_coherence(warp, access, window.region)))
    check_coherence(warp, access, window.region, lane, (uintptr_t)bytes);
  if (!access->untracked) check_for_race(warp, access, lane_bit[lane], bytes, false);
  return bytes;
}

// Returns whether every active lane's access is aligned and inside the window.
VECTORIZED static bool translate_all(const Window *window, const Access *access, LaneMask active,
                                     const uint64_t *restrict addresses, uint8_t **restrict bytes) {
  uint64_t start = window->start, last = window->size - access->size, low_bits = alignment_of(access) - 1;
  uint64_t host = (uintptr_t)window->bytes, wrong = 0;
  uint32_t stride = window->lane_stride;
  FOR_ALL_LANES(lane) {
    uint64_t is_active = -(uint64_t)((active & lane_bit[lane]) != 0);
    uint64_t offset = (addresses[lane] - start) & is_active;
    wrong |= (offset | (last - offset)) >> 63 | (addresses[lane] & low_bits & is_active);
    bytes[lane] = (uint8_t *)(host + offset + (uint32_t)lane * stride);
  }
  return !wrong;
}

// Inactive lanes point into the same window, which at worst widens the span.
VECTORIZED static bool defer_reads(Warp *warp, const Access *access, uint8_t *const bytes[WARP_SIZE]) {
  uintptr_t shared = (uintptr_t)warp->block->cluster->shared;
  uint32_t offsets[WARP_SIZE], lowest = UINT32_MAX, highest = 0;
  FOR_ALL_LANES(lane) offsets[lane] = (uintptr_t)bytes[lane] - shared;
  FOR_ALL_LANES(lane) {
    lowest = offsets[lane] < lowest ? offsets[lane] : lowest;
    highest = offsets[lane] > highest ? offsets[lane] : highest;
  }
  RaceAccess reads = race_access(warp, access, warp->active);
  return race_defer_reads(races_of(warp), &reads, offsets, (Span){lowest, highest + access->size});
}

// Lanes that read the same bytes are checked together.
VECTORIZED static void check_lanes_for_races(Warp *warp, const Access *access, uint8_t *const bytes[WARP_SIZE]) {
  if (!access->writes && defer_reads(warp, access, bytes)) return;
  for (LaneMask rest = warp->active; rest;) {
    int first = __builtin_ctz(rest);
    LaneMask same = lane_bit[first];
    if (!access->writes) {
      FOR_ALL_LANES(lane) same |= bytes[lane] == bytes[first] ? lane_bit[lane] : 0;
    }
    check_for_race(warp, access, same & rest, bytes[first], false);
    rest &= ~same;
  }
}

void access_lanes(Warp *warp, const Access *access, const uint64_t addresses[WARP_SIZE], uint8_t *bytes[WARP_SIZE]) {
  int first = __builtin_ctz(warp->active);
  Window window;
  find_window(warp, access->space, first, addresses[first], &window);
  check_bounds(warp, access, first, addresses[first], &window);
  bool same_for_all = window.bytes != warp->state->alloca_memory.bytes;
  if (same_for_all && translate_all(&window, access, warp->active, addresses, bytes)) {
    count_change(warp, access, &window);
    if (RARELY(concerns_coherence(warp, access, window.region))) {
      FOR_LANES(lane, warp->active) check_coherence(warp, access, window.region, lane, (uintptr_t)bytes[lane]);
    }
    if (!access->untracked && is_shared_memory(warp, window.bytes)) check_lanes_for_races(warp, access, bytes);
    return;
  }
  FOR_LANES(lane, warp->active) bytes[lane] = access_lane(warp, access, lane, addresses[lane]);
  FOR_LANES(lane, ~warp->active) bytes[lane] = bytes[first];
}

static inline bool is_evenly_spaced(const uint64_t *base, uint64_t mask, LaneMask active, uint64_t step) {
  uint64_t expected = base[__builtin_ctz(active)], differences = 0;
  if (active != ALL_LANES) {
    FOR_INDEPENDENT_LANES(lane) differences |= by_lane(active, lane, base[lane] ^ expected, 0);
  } else {
    FOR_INDEPENDENT_LANES(lane) {
      differences |= base[lane] ^ expected;
      expected += step;
    }
  }
  return !(differences & mask);
}

VECTORIZED __attribute__((noinline)) static void check_even_bytes_for_races(Warp *warp, const Access *access,
                                                                            EvenBytes even) {
  uint8_t *bytes[WARP_SIZE];
  FOR_INDEPENDENT_LANES(lane) bytes[lane] = even.first + lane * even.step;
  check_lanes_for_races(warp, access, bytes);
}

// With some lanes inactive, only equal addresses count as even.
VECTORIZED __attribute__((flatten)) EvenBytes access_evenly(Warp *warp, const Access *access,
                                                            const PtxOperand *operand) {
  enum { LONGEST_STEP = 1 << 20 };
  const uint64_t *base = read_row(warp, operand);
  uint64_t mask = address_mask(operand), step = warp->active == ALL_LANES ? (base[1] - base[0]) & mask : 0;
  if (step > LONGEST_STEP || !is_evenly_spaced(base, mask, warp->active, step)) return (EvenBytes){0};

  int first = __builtin_ctz(warp->active);
  uint64_t address = (base[first] + operand->offset) & mask, span = (WARP_SIZE - 1) * step + access->size;
  Window window;
  find_window(warp, access->space, first, address, &window);
  uint64_t offset = address - window.start;
  if (span > window.size || offset > window.size - span || span - 1 > mask - address ||
      (address | step) & (alignment_of(access) - 1) || (access->writes && window.read_only) ||
      window.bytes == warp->state->alloca_memory.bytes)
    return (EvenBytes){0};
  if (RARELY(concerns_coherence(warp, access, window.region))) {
    if (!access->writes || step > access->size) return (EvenBytes){0};
    note_written(window.region, (uintptr_t)window.bytes + offset, span);
  }

  count_change(warp, access, &window);
  EvenBytes even = {window.bytes + offset, step + window.lane_stride};
  if (!access->untracked && is_shared_memory(warp, window.bytes)) check_even_bytes_for_races(warp, access, even);
  return even;
}

ReadableRange readable_around(const Warp *warp, const Access *access, uint64_t global_address) {
  const Region *region = find_global_region(warp, global_address);
  if (!region || region->size < access->size || concerns_coherence(warp, access, region)) return (ReadableRange){0};
  return (ReadableRange){region->start, region->size - access->size + 1};
}

void synchronize_lanes(Warp *warp, LaneMask lanes) { race_synchronize(races_of(warp), threads_of(warp, lanes)); }
