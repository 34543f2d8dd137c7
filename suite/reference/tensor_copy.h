// Which element of a tensor each element of a tile stands for, and where it lies in shared memory.
#pragma once

#include "executor/tensor_map.h"

#include <stddef.h>

typedef struct {
  int32_t coordinates[MAX_TENSOR_RANK], offsets[MAX_SPATIAL_RANK];
} BoxPlace;

#define OUTSIDE_TENSOR SIZE_MAX

size_t tile_elements(const TensorMap *);
// How many places along dimension 1 or above a box visits. In im2col mode, that is for each image.
size_t places_along(const TensorMap *, unsigned dimension);
// The element's index from the tensor's start. In im2col mode the box must start a whole number of steps from the
// lower corner.
size_t tensor_element(const TensorMap *, size_t element_bytes, const BoxPlace *, size_t tile_element);
// Where a byte goes, counted from the start of the swizzle's pattern.
size_t swizzle_offset(Swizzle, size_t offset);
