// Tensor maps in the executor's memory.
#pragma once

#include "executor/ptx/async/operation.h"

// Faults unless the generic address holds a map that describes a copy of this rank and mode.
TensorMap load_tensor_map(Warp *, int lane, uint64_t address, unsigned rank, bool im2col);

PtxType mapped_element_type(const TensorMap *);
static inline uint32_t mapped_element_bytes(const TensorMap *map) {
  return ptx_type_bits(mapped_element_type(map)) / 8;
}
