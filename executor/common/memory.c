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

static void move_start(RegionTable *table, ptrdiff_t slots) {
  table->regions.items += slots;
  table->regions.capacity -= slots;
  table->spare_below += slots;
}

// A full table moves to the middle of a new block.
static void make_room_above(RegionTable *table) {
  if (table->regions.count < table->regions.capacity) return;
  size_t count = table->regions.count;
  Region *block = reallocate(NULL, 3 * count + 8, sizeof *block);
  if (table->regions.items) {
    memcpy(block + count, table->regions.items, count * sizeof *block);
    free(table->regions.items - table->spare_below);
  }
  table->regions.items = block + count;
  table->regions.capacity = 2 * count + 8;
  table->spare_below = count;
}

static void insert(RegionTable *table, Region region) {
  size_t place = count_at_or_below(table, region.start), above = table->regions.count - place;
  if (table->spare_below && place < above) {
    memmove(table->regions.items - 1, table->regions.items, place * sizeof region);
    move_start(table, -1);
  } else {
    make_room_above(table);
    memmove(table->regions.items + place + 1, table->regions.items + place, above * sizeof region);
  }
  table->regions.items[place] = region;
  table->regions.count++;
}

static void erase(RegionTable *table, size_t place) {
  Region *regions = table->regions.items;
  size_t above = --table->regions.count - place;
  if (place < above) {
    memmove(regions + 1, regions, place * sizeof *regions);
    move_start(table, 1);
  } else {
    memmove(regions + place, regions + place + 1, above * sizeof *regions);
  }
}

static DeviceAddress allocate(RegionTable *table, size_t size, size_t alignment, bool zeroed) {
  if (size > MAX_ALLOCATED_BYTES - table->allocated_bytes) return 0;
  if (alignment < MINIMUM_ALIGNMENT) alignment = MINIMUM_ALIGNMENT;
  size_t block_bytes = alignment + size + GAP_BYTES;
  void *block = zeroed ? calloc(1, block_bytes) : malloc(block_bytes);
  if (!block) return 0;
  DeviceAddress start = align_up((uintptr_t)block, alignment);
  FORBID_BYTES(block, start - (uintptr_t)block);
  FORBID_BYTES(host_bytes(start + size), GAP_BYTES);
  table->allocated_bytes += size;
  insert(table, (Region){.start = start, .size = size, .owned = block});
  return start;
}

DeviceAddress allocate_region(RegionTable *table, size_t size, size_t alignment) {
  DeviceAddress start = allocate(table, size, alignment, false);
  if (start) memset(host_bytes(start), UNINITIALIZED_BYTE, size);
  return start;
}

DeviceAddress allocate_zeroed_region(RegionTable *table, size_t size, size_t alignment) {
  return allocate(table, size, alignment, true);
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
    free(region->owned);
  }
  erase(table, after - 1);
  return true;
}

void free_regions(RegionTable *table) {
  while (table->regions.count) remove_region(table, table->regions.items[table->regions.count - 1].start);
  if (table->regions.items) free(table->regions.items - table->spare_below);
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
