#include "executor/ptx/instruction.h"

#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
const LaneMask lane_bit[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

VECTORIZED void write_row(Warp *warp, const PtxOperand *operand, const uint64_t *values) {
  WRITE_LANES(warp, operand, lane, values[lane]);
}
