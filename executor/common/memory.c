#include "executor/common/memory.h"

#include "executor/common/sanitizer.h"

#include <stdlib.h>
#include <string.h>

// The gap after each allocation keeps a small overrun from landing in the next one.
enum { MINIMUM_ALIGNMENT = 256, GAP_BYTES = 256 };

static size_t count_at_or_below(const RegionTable *table, DeviceAddress address) {
  size_t low = 0, high = table->regions.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (table->regions.items[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void insert(RegionTable *table, Region region) {
  size_t place = count_at_or_below(table, region.start);
  PUSH(table->regions, region);
  Region *slot = &table->regions.items[place];
  memmove(slot + 1, slot, (table->regions.count - 1 - place) * sizeof *slot);
  *slot = region;
}

DeviceAddress allocate_region(RegionTable *table, size_t size, size_t alignment) {
  if (size > MAX_ALLOCATED_BYTES - table->allocated_bytes) return 0;
  if (alignment < MINIMUM_ALIGNMENT) alignment = MINIMUM_ALIGNMENT;
  uint8_t *bytes = aligned_alloc(alignment, align_up(size + GAP_BYTES, alignment));
  if (!bytes) return 0;
  memset(bytes, UNINITIALIZED_BYTE, size);
  FORBID_BYTES(bytes + size, GAP_BYTES);
  table->allocated_bytes += size;
  insert(table, (Region){.start = (uintptr_t)bytes, .size = size, .owned = true});
  return (uintptr_t)bytes;
}

void add_region(RegionTable *table, void *bytes, size_t size, bool read_only) {
  insert(table, (Region){.start = (uintptr_t)bytes, .size = size, .read_only = read_only});
}

bool remove_region(RegionTable *table, DeviceAddress start) {
  size_t after = count_at_or_below(table, start);
  if (!after || table->regions.items[after - 1].start != start) return false;
  Region *region = &table->regions.items[after - 1];
  free(region->written);
  if (region->owned) {
    table->allocated_bytes -= region->size;
    free(host_bytes(start));
  }
  memmove(region, region + 1, (table->regions.count - after) * sizeof *region);
  table->regions.count--;
  return true;
}

void free_regions(RegionTable *table) {
  while (table->regions.count) remove_region(table, table->regions.items[table->regions.count - 1].start);
  free(table->regions.items);
  *table = (RegionTable){0};
}

const Region *region_below(const RegionTable *table, DeviceAddress address) {
  size_t count = count_at_or_below(table, address);
  return count ? &table->regions.items[count - 1] : NULL;
}

const Region *find_region(const RegionTable *table, DeviceAddress address, size_t size) {
  const Region *region = region_below(table, address);
  return region && size <= region->size && address - region->start <= region->size - size ? region : NULL;
}
