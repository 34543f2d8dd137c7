// Each buffer straddles a multiple of 4 GiB. A vector address is added in two halves, so only then does a lost or
// misplaced carry show, as it would now and then on a GPU.
#include "executor/amdgcn/memory/allocation.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 128 }; // that of the widest MFMA fragment; with more, a small buffer could not reach its boundary
#define FIRST_BOUNDARY (UINT64_C(0x1234) << 32)

static uint64_t page_start(uint64_t address) { return address - address % (uint64_t)getpagesize(); }

// Few, so that most accesses carry, but more than an output's guard zone.
static size_t bytes_below(size_t size) { return size > 4 * ALIGNMENT ? 3 * ALIGNMENT : ALIGNMENT; }

ExecStatus gcn_allocate(Executor *executor, size_t size, DeviceAddress *address) {
  RegionTable *memory = &((CpuExecutor *)executor)->memory;
  uint64_t wanted = FIRST_BOUNDARY + ((uint64_t)memory->regions.count << 32) - bytes_below(size);
  size_t lead = wanted - page_start(wanted);
  // The address is only a hint: any other serves too.
  uint8_t *pages = size > MAX_ALLOCATED_BYTES ? MAP_FAILED
                                              : mmap(host_bytes(wanted - lead), lead + size + 1, PROT_READ | PROT_WRITE,
                                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return executor_fail(executor, EXEC_UNRESOLVED, NO_ROOM_FOR(size));
  add_region(memory, memset(pages + lead, UNINITIALIZED_BYTE, size), size, false);
  *address = (uintptr_t)(pages + lead);
  return EXEC_OK;
}

void gcn_release(Executor *executor, DeviceAddress address) {
  RegionTable *memory = &((CpuExecutor *)executor)->memory;
  const Region *region = region_below(memory, address);
  if (!region || region->start != address) return;
  if (!region->owned) munmap(host_bytes(page_start(address)), address - page_start(address) + region->size + 1);
  remove_region(memory, address);
}
