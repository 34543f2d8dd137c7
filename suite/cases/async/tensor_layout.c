// Each dimension is a little longer than the box, and the outermost has a window for each copy. Dimension 0 is
// measured in chunks of 16 bytes, since a box must start on one.
#include "suite/cases/async/tensor_layout.h"

enum { CHUNK_BYTES = 16, COLUMN_PIXELS = 11 };

const Type mapped_types[MAPPED_TYPE_COUNT] = {TYPE_u8,  TYPE_u16, TYPE_u32, TYPE_s32, TYPE_u64,
                                              TYPE_s64, TYPE_f16, TYPE_f32, TYPE_f64, TYPE_bf16};

static int draw(Random *random, int lowest, int highest) { return (int)random_between(random, lowest, highest); }

static int unit_of(const LayoutRequest *request, unsigned dimension) {
  return dimension ? 1 : CHUNK_BYTES / (int)storage_bytes(request->type, 1);
}

static void draw_plain_dimension(Random *random, const LayoutRequest *request, TensorLayout *layout, unsigned i,
                                 int extent) {
  bool outermost = i + 1 == request->rank;
  int unit = unit_of(request, i), window = outermost ? extent + 2 : 0;
  layout->map.sizes[i] = unit * (window * (request->copies - 1) + extent + 1);
  for (unsigned copy = 0; copy < request->copies; copy++) {
    int start = request->at_edges ? draw(random, request->stores ? 0 : -1, 2) : draw(random, 0, 1);
    layout->places[copy].coordinates[i] = unit * ((int)copy * window + start);
  }
}

static void draw_tile(Random *random, const LayoutRequest *request, TensorLayout *layout) {
  static const int rows[MAX_TENSOR_RANK + 1][MAX_TENSOR_RANK] = {
      [2] = {0, 11}, {0, 3, 4}, {0, 2, 3, 2}, {0, 2, 2, 2, 2}};
  TensorMap *map = &layout->map;
  for (unsigned i = 1; i < request->rank; i++) {
    map->box[i] = rows[request->rank][i] * map->steps[i] - draw(random, 0, map->steps[i] - 1);
    draw_plain_dimension(random, request, layout, i, map->box[i]);
  }
}

// Only loads may pad, and only they have offsets.
static void draw_column(Random *random, const LayoutRequest *request, TensorLayout *layout) {
  TensorMap *map = &layout->map;
  unsigned images = request->rank - 1;
  size_t image_pixels = 1;
  map->box[1] = COLUMN_PIXELS;
  for (unsigned i = 1; i < images; i++) {
    map->sizes[i] = 6 - i;
    map->lower_corner[i - 1] = (int16_t)(draw(random, -1, 0) + request->stores);
    map->upper_corner[i - 1] = (int16_t)draw(random, -1, 0);
    image_pixels *= places_along(map, i);
    for (BoxPlace *place = layout->places; place < layout->places + request->copies; place++) {
      place->coordinates[i] = map->lower_corner[i - 1] + map->steps[i] * draw(random, 0, (int)places_along(map, i) - 1);
      place->offsets[i - 1] = request->stores ? 0 : draw(random, 0, 2);
    }
  }
  unsigned window = COLUMN_PIXELS / image_pixels + 2;
  map->sizes[images] = window * request->copies - (request->at_edges && !request->stores ? window - 1 : 0);
  for (unsigned copy = 0; copy < request->copies; copy++)
    layout->places[copy].coordinates[images] = (int)(copy * window);
}

TensorLayout draw_tensor_layout(Random *random, const LayoutRequest *request) {
  TensorLayout layout = {
      .map = {.rank = request->rank, .swizzle = request->swizzle, .im2col = request->im2col, .steps = {1, 1, 1, 1, 1}}};
  TensorMap *map = &layout.map;
  while (mapped_types[map->type] != request->type) map->type++;
  int last_stepped = (int)request->rank - 1 - request->im2col;
  if (request->at_edges && last_stepped > 0) map->steps[draw(random, 1, last_stepped)] = 2;

  int chunks = request->swizzle ? 1 << request->swizzle : draw(random, 2, 3);
  map->box[0] = chunks * unit_of(request, 0);
  draw_plain_dimension(random, request, &layout, 0, chunks);
  (request->im2col ? draw_column : draw_tile)(random, request, &layout);

  layout.tensor_bytes = storage_bytes(request->type, map->sizes[0]) + CHUNK_BYTES; // rows are padded
  for (unsigned i = 1; i < request->rank; i++) {
    map->strides[i - 1] = layout.tensor_bytes;
    layout.tensor_bytes *= map->sizes[i];
  }
  if (request->at_edges && !request->stores) map->sizes[0]--; // the bound falls inside a chunk
  return layout;
}
