// cp.async.bulk.tensor and its reduction. In both modes a copy is a series of rows, each a run of elements along
// dimension 0, that lie one after another in shared memory. A cursor walks the other dimensions like an odometer.
#include "executor/ptx/async/tensor_map.h"

enum { TILE_ALIGNMENT = 128, OUT_OF_BOUNDS_NAN = 0x7ff7 };

typedef struct {
  BulkRoute route;
  unsigned rank, offset_count;
  bool im2col;
  unsigned tile, map, barrier, offsets, mask; // places among the operands; the coordinates follow the map
} TensorCopy;

typedef struct {
  TensorMap map;
  int64_t at[MAX_TENSOR_RANK], first[MAX_TENSOR_RANK], last[MAX_TENSOR_RANK];
  int64_t offsets[MAX_TENSOR_RANK]; // im2col's, added to `at`
  uint64_t rows;
} Cursor;

static void bound_tile(Cursor *cursor) {
  const TensorMap *map = &cursor->map;
  cursor->rows = 1;
  for (unsigned i = 1; i < map->rank; i++) {
    cursor->first[i] = cursor->at[i];
    cursor->last[i] = cursor->at[i] + map->box[i] - 1;
    cursor->rows *= (map->box[i] + map->steps[i] - 1) / map->steps[i];
  }
}

// The outermost dimension counts images, and never wraps.
static void bound_column(Warp *warp, int lane, Cursor *cursor) {
  const TensorMap *map = &cursor->map;
  cursor->rows = map->box[1];
  cursor->last[map->rank - 1] = INT64_MAX;
  for (unsigned i = 1; i + 1 < map->rank; i++) {
    cursor->first[i] = map->lower_corner[i - 1];
    cursor->last[i] = (int64_t)map->sizes[i] - 1 + map->upper_corner[i - 1];
    if (cursor->at[i] < cursor->first[i] || cursor->at[i] > cursor->last[i])
      warp_fault(warp, lane, "coordinate %u lies outside the im2col bounding box", i);
  }
}

static Cursor start_cursor(Warp *warp, const Instruction *instruction, int lane) {
  const TensorCopy *copy = instruction->details;
  const PtxOperand *map = &instruction->operands[copy->map];
  Cursor cursor = {.map = load_tensor_map(warp, lane, lane_address(warp, map, lane), copy->rank, copy->im2col)};
  for (unsigned i = 0; i < copy->rank; i++) {
    cursor.at[i] = (int32_t)lane_value(warp, &map[1 + i], lane);
    if (cursor.at[i] < 0 && copy->route.to == SPACE_GLOBAL) warp_fault(warp, lane, "a store at a negative coordinate");
  }
  for (unsigned i = 0; i < copy->offset_count; i++)
    cursor.offsets[1 + i] = (uint16_t)lane_value(warp, &instruction->operands[copy->offsets + i], lane);
  if (cursor.at[0] * mapped_element_bytes(&cursor.map) % CHUNK_BYTES)
    warp_fault(warp, lane, "the box starts at an address that is not aligned to 16 bytes");
  if (copy->im2col)
    bound_column(warp, lane, &cursor);
  else
    bound_tile(&cursor);
  return cursor;
}

static void advance(Cursor *cursor) {
  for (unsigned i = 1; i < cursor->map.rank; i++) {
    cursor->at[i] += cursor->map.steps[i];
    if (cursor->at[i] <= cursor->last[i]) return;
    cursor->at[i] = cursor->first[i];
  }
}

// Returns how many bytes of the chunk that starts `offset` bytes into the row lie inside the tensor.
static uint32_t locate_chunk(const Cursor *cursor, uint32_t offset, uint64_t *address) {
  const TensorMap *map = &cursor->map;
  int64_t element = mapped_element_bytes(map), start = cursor->at[0] * element + offset;
  int64_t left = map->sizes[0] * element - start;
  if (start < 0 || left <= 0) return 0;
  *address = map->address + start;
  for (unsigned i = 1; i < map->rank; i++) {
    uint64_t coordinate = cursor->at[i] + cursor->offsets[i];
    if (coordinate >= map->sizes[i]) return 0;
    *address += coordinate * map->strides[i - 1];
  }
  return left < CHUNK_BYTES ? left : CHUNK_BYTES;
}

static void add_chunk(Operation *operation, const Cursor *cursor, uint32_t offset, uint32_t shared_address) {
  const BulkRoute *route = &((const TensorCopy *)operation->instruction->details)->route;
  Warp *warp = operation->warp;
  bool stores = route->to == SPACE_GLOBAL;
  uint64_t address = 0;
  Access in_tensor = {SPACE_GLOBAL, locate_chunk(cursor, offset, &address), CHUNK_BYTES, .writes = stores};
  Access in_tile = {stores ? route->from : route->to, CHUNK_BYTES, .writes = !stores};
  uint8_t *tile = access_lane(warp, &in_tile, operation->lane, swizzled(shared_address, cursor->map.swizzle, 0));
  uint8_t *tensor = in_tensor.size ? access_lane(warp, &in_tensor, operation->lane, address) : NULL;
  if (stores) check_proxy_fence(warp, operation->lane, tile, in_tensor.size);
  if (tensor) add_piece(operation, stores ? tensor : tile, stores ? tile : tensor, in_tensor.size);
  if (!stores && in_tensor.size < CHUNK_BYTES)
    add_piece(operation, tile + in_tensor.size, NULL, CHUNK_BYTES - in_tensor.size);
}

// The type comes from the map, so ptxas cannot check it. From the manual's table; bitwise operations take any integer.
static bool can_reduce(AsyncReduction reduction) {
  const PtxTypeSet integers = INTEGER_TYPES(32) | INTEGER_TYPES(64), halves = TYPES(PTX_F16) | TYPES(PTX_BF16);
  const PtxTypeSet types[] = {[REDUCE_ADD] = (integers & ~TYPES(PTX_S64)) | halves | TYPES(PTX_F32),
                              [REDUCE_MIN] = integers | halves,
                              [REDUCE_MAX] = integers | halves,
                              [REDUCE_AND] = integers,
                              [REDUCE_OR] = integers,
                              [REDUCE_XOR] = integers,
                              [REDUCE_INC] = TYPES(PTX_U32),
                              [REDUCE_DEC] = TYPES(PTX_U32),
                              [REDUCE_EXCHANGE] = 0};
  return types[reduction.kind] & TYPES(reduction.type);
}

static void issue_copy(Warp *warp, const Instruction *instruction, int lane, uint32_t tile, uint64_t barrier) {
  const BulkRoute *route = &((const TensorCopy *)instruction->details)->route;
  if (tile % TILE_ALIGNMENT) warp_fault(warp, lane, "the tile in shared memory is not aligned to 128 bytes");
  Cursor cursor = start_cursor(warp, instruction, lane);
  Operation *operation = begin_operation(warp, lane, route->to == SPACE_GLOBAL ? TRACK_BULK_GROUP : TRACK_TRANSACTIONS);
  operation->reduction = route->reduction;
  operation->reduction.type = mapped_element_type(&cursor.map);
  if (route->reduction.applies && !can_reduce(operation->reduction))
    warp_unresolved(warp, "a reduction that the manual does not define for the tensor map's type");
  operation->fill = cursor.map.fills_with_nan ? OUT_OF_BOUNDS_NAN : 0;
  uint32_t row_bytes = cursor.map.box[0] * mapped_element_bytes(&cursor.map);
  for (uint64_t row = 0; row < cursor.rows; row++, advance(&cursor))
    for (uint32_t offset = 0; offset < row_bytes; offset += CHUNK_BYTES)
      add_chunk(operation, &cursor, offset, tile + row * row_bytes + offset);
  if (route->to != SPACE_GLOBAL)
    track_with_mbarrier(operation, find_destination_mbarrier(warp, lane, route->to, barrier, tile));
}

static void run_tensor_copy(Warp *warp, const Instruction *instruction) {
  const TensorCopy *copy = instruction->details;
  const PtxOperand *operands = instruction->operands;
  FOR_LANES(lane, warp->active) {
    uint64_t tile = lane_address(warp, &operands[copy->tile], lane);
    uint64_t barrier = copy->route.to == SPACE_GLOBAL ? 0 : lane_address(warp, &operands[copy->barrier], lane);
    if (!copy->route.multicast)
      issue_copy(warp, instruction, lane, tile, barrier);
    else
      FOR_LANES(rank, multicast_ranks(warp, lane, &operands[copy->mask]))
    issue_copy(warp, instruction, lane, address_in_rank(tile, rank), address_in_rank(barrier, rank));
  }
}

static void run_tensor_prefetch(Warp *warp, const Instruction *instruction) {
  FOR_LANES(lane, warp->active) start_cursor(warp, instruction, lane);
}

static void take_tensor_operands(Decoder *decoder, TensorCopy *copy) {
  bool stores = copy->route.to == SPACE_GLOBAL, loads = !stores && !copy->route.prefetch;
  if (loads) take_address(decoder);
  take_address(decoder);
  take_source_vector(decoder, PTX_S32, copy->rank);
  if (loads || stores) take_address(decoder);
  if (copy->offset_count) take_source_vector(decoder, PTX_U16, copy->offset_count);
  if (copy->route.multicast) take_source(decoder, PTX_B16);
  take_cache_policy(decoder);

  copy->map = loads;
  copy->barrier = copy->map + 1 + copy->rank;
  copy->tile = stores ? copy->barrier : 0;
  copy->offsets = copy->barrier + loads;
  copy->mask = copy->offsets + copy->offset_count;
}

Handler *decode_tensor_copy(Decoder *decoder) {
  TensorCopy *copy = new_details(decoder, sizeof *copy);
  require_modifier(decoder, "tensor");
  copy->route = take_bulk_route(decoder);
  copy->rank = 1 + require_choice(decoder, "1d|2d|3d|4d|5d");
  bool stores = copy->route.to == SPACE_GLOBAL;
  copy->im2col = take_choice(decoder, stores ? "tile|im2col_no_offs" : "tile|im2col", 0);
  if (copy->im2col && copy->rank < 3) return NULL;
  copy->offset_count = copy->im2col && !stores ? copy->rank - 2 : 0;
  take_modifier(decoder, "cta_group::1");
  take_tensor_operands(decoder, copy);
  return copy->route.prefetch ? run_tensor_prefetch : run_tensor_copy;
}
