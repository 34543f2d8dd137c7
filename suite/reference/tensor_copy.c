// A tile's rows are numbered in a mixed radix, whose digits are the places that the box visits in each dimension.
#include "suite/reference/tensor_copy.h"

size_t places_along(const TensorMap *map, unsigned dimension) {
  long span = map->box[dimension];
  if (map->im2col)
    span = (long)map->sizes[dimension] + map->upper_corner[dimension - 1] - map->lower_corner[dimension - 1];
  return (span - 1) / map->steps[dimension] + 1;
}

size_t tile_elements(const TensorMap *map) {
  if (map->im2col) return (size_t)map->box[0] * map->box[1];
  size_t count = map->box[0];
  for (unsigned i = 1; i < map->rank; i++) count *= places_along(map, i);
  return count;
}

static void locate_tile_row(const TensorMap *map, const BoxPlace *place, size_t row, long *at) {
  for (unsigned i = 1; i < map->rank; i++) {
    at[i] = place->coordinates[i] + (long)(row % places_along(map, i)) * map->steps[i];
    row /= places_along(map, i);
  }
}

static void locate_pixel(const TensorMap *map, const BoxPlace *place, size_t pixel, long *at) {
  unsigned images = map->rank - 1;
  for (unsigned i = 1; i < images; i++) {
    long lower = map->lower_corner[i - 1];
    pixel += (place->coordinates[i] - lower) / map->steps[i];
    at[i] = lower + (long)(pixel % places_along(map, i)) * map->steps[i] + place->offsets[i - 1];
    pixel /= places_along(map, i);
  }
  at[images] = place->coordinates[images] + (long)pixel;
}

size_t tensor_element(const TensorMap *map, size_t element_bytes, const BoxPlace *place, size_t tile_element) {
  long at[MAX_TENSOR_RANK] = {place->coordinates[0] + (long)(tile_element % map->box[0])};
  (map->im2col ? locate_pixel : locate_tile_row)(map, place, tile_element / map->box[0], at);
  size_t index = 0;
  for (unsigned i = 0; i < map->rank; i++) {
    if (at[i] < 0 || at[i] >= map->sizes[i]) return OUTSIDE_TENSOR;
    index += at[i] * (i ? map->strides[i - 1] / element_bytes : 1);
  }
  return index;
}

size_t swizzle_offset(Swizzle swizzle, size_t offset) {
  size_t line = offset / 128, chunk = offset % 128 / 16, period = (size_t)1 << swizzle;
  return line * 128 + (chunk ^ line % period) * 16 + offset % 16;
}
