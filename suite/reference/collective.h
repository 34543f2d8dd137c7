// What each lane of a warp gets from a collective, as the CUDA guide describes them.
#pragma once

#include "suite/reference/number.h"

enum { WARP_LANES = 32 };

// Lower case, so that a variant list can paste one token into a name and a mnemonic.
typedef enum {
  COLLECTIVE_idx,
  COLLECTIVE_up,
  COLLECTIVE_down,
  COLLECTIVE_bfly,
  COLLECTIVE_all,
  COLLECTIVE_any,
  COLLECTIVE_uni,
  COLLECTIVE_ballot,
  COLLECTIVE_match_any,
  COLLECTIVE_match_all,
  COLLECTIVE_add,
  COLLECTIVE_and,
  COLLECTIVE_or,
  COLLECTIVE_xor,
  COLLECTIVE_min,
  COLLECTIVE_max,
  COLLECTIVE_min_abs,
  COLLECTIVE_max_abs,
  COLLECTIVE_min_nan,
  COLLECTIVE_max_nan,
} CollectiveOperation;

static inline bool is_shuffle(CollectiveOperation operation) { return operation <= COLLECTIVE_bfly; }

// The lane that a shuffle reads, or -1 where the lane keeps its own value.
int shuffle_source(CollectiveOperation, int lane, int operand, int width);

// Any other collective. `values` has one for each lane. match_all's predicate is bit 32.
uint64_t collective_result(CollectiveOperation, Type, const uint64_t *values, uint32_t members, int lane);
