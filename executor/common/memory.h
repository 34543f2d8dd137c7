// Global memory for the CPU executors. A device address is a real host address, so that the host can share its own
// memory with a kernel. Device code is untrusted: it reaches only the bytes that this table lists.
#pragma once

#include "executor/executor.h"
#include "executor/limits.h"

// What uninitialised registers and memory hold: no valid address, and large and finite as any floating-point type.
enum { UNINITIALIZED_BYTE = 0x5d };
#define UNINITIALIZED_BITS (UINT64_C(0x0101010101010101) * UNINITIALIZED_BYTE)

typedef struct {
  DeviceAddress start;
  size_t size;
  bool read_only; // to kernels
  void *owned;    // the host's block around it, if the table allocated that
  bool *written;  // see written.h
} Region;

// Start it zeroed.
typedef struct {
  VECTOR(Region) regions; // sorted, and disjoint
  size_t spare_below;     // slots before the first, which let the table change quickly at either end
  size_t allocated_bytes;
} RegionTable;

static inline uint8_t *host_bytes(DeviceAddress address) { return (uint8_t *)(uintptr_t)address; }
static inline uint64_t align_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & -alignment; }

// Uninitialised memory, aligned to `alignment` or to 256 bytes if that is more. 0 if there is no room.
DeviceAddress allocate_region(RegionTable *, size_t size, size_t alignment);
// The same with zeros, which cost nothing until they are used.
DeviceAddress allocate_zeroed_region(RegionTable *, size_t size, size_t alignment);
// Lets kernels reach memory that the caller owns. It must overlap no other region.
void add_region(RegionTable *, void *bytes, size_t size, bool read_only);
// Undoes any of those. False if no region starts there.
bool remove_region(RegionTable *, DeviceAddress start);
void free_regions(RegionTable *);

// The last region that starts at or below the address, or NULL. The pointer is good until the table changes.
const Region *region_below(const RegionTable *, DeviceAddress);
// The region that holds all `size` bytes, or NULL.
const Region *find_region(const RegionTable *, DeviceAddress, size_t size);
