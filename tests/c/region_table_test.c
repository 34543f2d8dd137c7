// The table of global memory, which decides what a kernel can reach, against a plain list of flags.
#include "executor/common/memory.h"
#include "tests/c/check.h"

#include <stdlib.h>

enum { SLOTS = 200, SLOT_BYTES = 4, CHANGES = 3000 };

static bool agrees(const RegionTable *table, const uint8_t *bytes, const bool *present) {
  for (size_t slot = 0; slot < SLOTS; slot++)
    if ((find_region(table, (uintptr_t)&bytes[slot * SLOT_BYTES], SLOT_BYTES) != NULL) != present[slot]) return false;
  return true;
}

// A stride of 1 adds and removes in rising order, and of SLOTS - 1 in falling order. With 0, the order is random.
static void test_changes(size_t stride) {
  static uint8_t bytes[SLOTS * SLOT_BYTES];
  bool present[SLOTS] = {0}, agreed = true;
  RegionTable table = {0};
  unsigned seed = 1;
  for (size_t i = 0; i < CHANGES && agreed; i++) {
    size_t slot = (stride ? i * stride : (size_t)rand_r(&seed)) % SLOTS;
    agreed = remove_region(&table, (uintptr_t)&bytes[slot * SLOT_BYTES]) == present[slot];
    present[slot] = !present[slot];
    if (present[slot]) add_region(&table, &bytes[slot * SLOT_BYTES], SLOT_BYTES, false);
    agreed = agreed && agrees(&table, bytes, present);
  }
  CHECK_WITH(agreed, "with a stride of %zu", stride);
  free_regions(&table);
}

int main(void) {
  test_changes(0);
  test_changes(1);
  test_changes(SLOTS - 1);
  return finish_checks();
}
