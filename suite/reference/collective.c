#include "suite/reference/collective.h"
#include "suite/reference/atomic.h"

#include <math.h>

int shuffle_source(CollectiveOperation operation, int lane, int operand, int width) {
  int first = lane / width * width, end = first + width;
  if (operation == COLLECTIVE_idx) return first + operand % width;
  if (operation == COLLECTIVE_up) return lane - operand >= first ? lane - operand : -1;
  int source = operation == COLLECTIVE_down ? lane + operand : lane ^ operand; // xor may reach earlier segments
  return source < end ? source : -1;
}

static uint32_t members_equal_to(const uint64_t *values, uint32_t members, uint64_t value) {
  uint32_t equal = 0;
  for (int lane = 0; lane < WARP_LANES; lane++) equal |= (uint32_t)(values[lane] == value) << lane;
  return equal & members;
}

static uint64_t reduce(CollectiveOperation operation, Type type, const uint64_t *values, uint32_t members) {
  static const AtomicOperation steps[] = {[COLLECTIVE_add] = ATOMIC_add,     [COLLECTIVE_and] = ATOMIC_and,
                                          [COLLECTIVE_or] = ATOMIC_or,       [COLLECTIVE_xor] = ATOMIC_xor,
                                          [COLLECTIVE_min] = ATOMIC_min,     [COLLECTIVE_max] = ATOMIC_max,
                                          [COLLECTIVE_min_abs] = ATOMIC_min, [COLLECTIVE_max_abs] = ATOMIC_max,
                                          [COLLECTIVE_min_nan] = ATOMIC_min, [COLLECTIVE_max_nan] = ATOMIC_max};
  const uint64_t canonical_nan = 0x7fffffff;
  bool absolute = operation == COLLECTIVE_min_abs || operation == COLLECTIVE_max_abs, started = false;
  uint64_t total = canonical_nan;
  for (int lane = 0; lane < WARP_LANES; lane++) {
    if (!(members >> lane & 1)) continue;
    uint64_t value = absolute ? values[lane] & type_mask(type) >> 1 : values[lane];
    if (isnan(number_value(type, value))) {
      if (operation >= COLLECTIVE_min_nan) return canonical_nan;
      continue;
    }
    total = started ? atomic_result(steps[operation], type, total, value, 0) : value;
    started = true;
  }
  return total;
}

uint64_t collective_result(CollectiveOperation operation, Type type, const uint64_t *values, uint32_t members,
                           int lane) {
  if (operation >= COLLECTIVE_add) return reduce(operation, type, values, members);
  uint32_t yes = members & ~members_equal_to(values, members, 0),
           same = members_equal_to(values, members, values[lane]);
  const uint64_t results[] = {
      [COLLECTIVE_all] = yes == members,
      [COLLECTIVE_any] = yes != 0,
      [COLLECTIVE_uni] = yes == 0 || yes == members,
      [COLLECTIVE_ballot] = yes,
      [COLLECTIVE_match_any] = same,
      [COLLECTIVE_match_all] = same == members ? UINT64_C(1) << 32 | members : 0,
  };
  return results[operation];
}
