// Draws a tensor map, and for each copy a place where its box overlaps no other's.
#pragma once

#include "kernels/async/spellings.def"
#include "suite/cases/inputs.h"
#include "suite/reference/tensor_copy.h"

typedef struct {
  unsigned rank, copies;
  bool im2col, stores;
  Type type;
  Swizzle swizzle;
  bool at_edges; // boxes take steps, and hang over the tensor's bounds
} LayoutRequest;

typedef struct {
  TensorMap map;
  BoxPlace places[MAX_TILES];
  size_t tensor_bytes;
} TensorLayout;

TensorLayout draw_tensor_layout(Random *, const LayoutRequest *);
// The types that a map can have, in the order of MappedType.
extern const Type mapped_types[MAPPED_TYPE_COUNT];
