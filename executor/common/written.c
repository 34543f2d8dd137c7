#include "executor/common/written.h"

#include <stdlib.h>
#include <string.h>

void note_written(const Region *region, DeviceAddress address, size_t size) {
  if (!region->written) ((Region *)region)->written = allocate_zeroed(region->size + 1, sizeof(bool));
  memset(region->written + (address - region->start), true, size);
}

void forget_writes(RegionTable *table) {
  for (size_t i = 0; i < table->regions.count; i++) {
    free(table->regions.items[i].written);
    table->regions.items[i].written = NULL;
  }
}
