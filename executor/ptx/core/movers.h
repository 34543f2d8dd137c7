// Loops that move one element for each lane between memory and a row, for each width of element. A read extends the
// element to 64 bits.
#pragma once

#include "executor/ptx/access.h"

typedef struct {
  // These take the bytes of an access that has been checked, and the element's offset in them.
  void (*gather)(uint64_t *restrict values, uint8_t *const *restrict bytes, size_t offset);
  void (*scatter)(uint8_t *const *bytes, size_t offset, const uint64_t *values, LaneMask);
  void (*read_evenly)(Warp *, const PtxOperand *destination, const uint8_t *first, size_t step);
  void (*write_evenly)(uint8_t *first, size_t step, const uint64_t *values, LaneMask);
  // All of a load of one element from a 64-bit address, checks included. `operands` are its destination and address.
  void (*load_global)(Warp *, const Access *, const PtxOperand *operands);
} Movers;

const Movers *movers_for(unsigned element_bytes, bool is_signed);
