// What a tensor map says: the tensor in global memory, and the box that one copy moves. It holds the arguments of
// cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col, with the driver's numbering. Dimension 0 is the innermost.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TENSOR_MAP_BYTES = 128, MAX_TENSOR_RANK = 5, MAX_SPATIAL_RANK = MAX_TENSOR_RANK - 2 };

typedef enum {
  MAPPED_u8,
  MAPPED_u16,
  MAPPED_u32,
  MAPPED_s32,
  MAPPED_u64,
  MAPPED_s64,
  MAPPED_f16,
  MAPPED_f32,
  MAPPED_f64,
  MAPPED_bf16,
  MAPPED_TYPE_COUNT,
} MappedType;

// Rows of 16 << swizzle bytes.
typedef enum { SWIZZLE_NONE, SWIZZLE_32B, SWIZZLE_64B, SWIZZLE_128B, SWIZZLE_COUNT } Swizzle;

// It has no padding, since trials digest its bytes.
typedef struct {
  uint64_t address;
  uint64_t strides[MAX_TENSOR_RANK - 1]; // in bytes, of dimension 1 and up
  uint32_t sizes[MAX_TENSOR_RANK];
  uint16_t box[MAX_TENSOR_RANK]; // for im2col: the channels of a pixel, then the pixels of a column
  int16_t lower_corner[MAX_SPATIAL_RANK], upper_corner[MAX_SPATIAL_RANK];
  uint8_t steps[MAX_TENSOR_RANK];
  uint8_t rank, type, swizzle;
  uint8_t im2col, fills_with_nan;
  uint8_t interleave; // 0 for none, as in the driver. The CPU executor copies through no other.
  uint8_t unused[3];
} TensorMap;

_Static_assert(sizeof(TensorMap) == 96, "a TensorMap has padding");
