// The Boolean operators, on masks of lanes.
#pragma once

#include "executor/ptx/instruction.h"

#define BOOLEAN_OPERATORS "and|or|xor"
typedef enum { BOOLEAN_AND, BOOLEAN_OR, BOOLEAN_XOR, BOOLEAN_NONE } BooleanOperator;

static inline LaneMask combine_masks(BooleanOperator operation, LaneMask a, LaneMask b) {
  const LaneMask results[] = {a & b, a | b, a ^ b, a};
  return results[operation];
}
