// Which bytes of global memory the running launch has written. A GPU's read-only caches (ld.global.nc, and AMD's
// scalar loads) do not see such writes, so a compiler may use them only for memory that the kernel leaves alone.
#pragma once

#include "executor/common/memory.h"

// The bytes must lie within the region.
void note_written(const Region *, DeviceAddress, size_t size);

// A flag for each byte from that address to the region's end, or NULL if none of the region has been written.
static inline const bool *written_from(const Region *region, DeviceAddress address) {
  return region->written ? region->written + (address - region->start) : NULL;
}

// Call it when a launch ends.
void forget_writes(RegionTable *);
