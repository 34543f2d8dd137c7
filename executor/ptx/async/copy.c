// The copies of a few bytes that each thread makes for itself: cp.async, st.async and red.async.
#include "executor/ptx/async/operation.h"

typedef struct {
  uint32_t size;
  enum { SOURCE_WHOLE, SOURCE_SIZED, SOURCE_IGNORABLE } source;
} Copy;

static uint32_t source_size(Warp *warp, const Copy *copy, const PtxOperand *operand, int lane) {
  if (copy->source == SOURCE_WHOLE) return copy->size;
  if (copy->source == SOURCE_IGNORABLE) return read_predicate(warp, operand) & lane_bit[lane] ? 0 : copy->size;
  uint32_t size = lane_value(warp, operand, lane);
  if (size > copy->size) warp_fault(warp, lane, "a source of %u bytes for a copy of %u", size, copy->size);
  return size;
}

static void run_copy(Warp *warp, const Instruction *instruction) {
  const Copy *copy = instruction->details;
  const PtxOperand *operands = instruction->operands;
  FOR_LANES(lane, warp->active) {
    Access write = {.space = SPACE_SHARED, .size = copy->size, .writes = true};
    Access read = {.space = SPACE_GLOBAL, .size = source_size(warp, copy, &operands[2], lane), .alignment = copy->size};
    uint8_t *to = access_lane(warp, &write, lane, lane_address(warp, &operands[0], lane));
    Operation *operation = begin_operation(warp, lane, TRACK_COPY_GROUP);
    if (read.size)
      add_piece(operation, to, access_lane(warp, &read, lane, lane_address(warp, &operands[1], lane)), read.size);
    if (read.size < copy->size) add_piece(operation, to + read.size, NULL, copy->size - read.size);
  }
}

Handler *decode_copy(Decoder *decoder) {
  Copy *copy = new_details(decoder, sizeof *copy);
  require_modifier(decoder, "async");
  require_choice(decoder, "ca|cg");
  require_choice(decoder, "shared|shared::cta");
  require_modifier(decoder, "global");
  take_choice(decoder, "L2::64B|L2::128B|L2::256B", 0);
  take_address(decoder);
  take_address(decoder);
  copy->size = take_integer(decoder);
  bool hinted = take_modifier(decoder, "L2::cache_hint");
  if (operands_left(decoder) > hinted) {
    copy->source = next_is_predicate(decoder) ? SOURCE_IGNORABLE : SOURCE_SIZED;
    take_source(decoder, copy->source == SOURCE_SIZED ? PTX_U32 : PTX_PRED);
  }
  if (hinted) take_source(decoder, PTX_B64);
  return copy->size == 4 || copy->size == 8 || copy->size == 16 ? run_copy : NULL;
}

typedef struct {
  Space space;
  unsigned count, element_bytes;
  AsyncReduction reduction;
} AsyncStore;

static void run_async_store(Warp *warp, const Instruction *instruction) {
  const AsyncStore *store = instruction->details;
  const PtxOperand *values = &instruction->operands[1];
  Access write = {store->space, store->count * store->element_bytes, .writes = true,
                  .strong = store->reduction.applies};
  FOR_LANES(lane, warp->active) {
    uint64_t address = lane_address(warp, &instruction->operands[0], lane);
    uint8_t *to = access_lane(warp, &write, lane, address);
    if (!is_shared_memory(warp, to)) warp_fault(warp, lane, "the destination is not in shared memory");
    require_cluster_launch(warp);
    Mbarrier *barrier =
        find_destination_mbarrier(warp, lane, store->space, lane_address(warp, &values[store->count], lane), address);
    Operation *operation = begin_operation(warp, lane, TRACK_TRANSACTIONS);
    operation->reduction = store->reduction;
    add_piece(operation, to, NULL, write.size);
    read_source(operation);
    for (unsigned i = 0; i < store->count; i++)
      memcpy(operation->data + i * store->element_bytes, &read_row(warp, &values[i])[lane], store->element_bytes);
    track_with_mbarrier(operation, barrier);
  }
}

// The entry's data are the names of its reductions, if it has any.
Handler *decode_async_store(Decoder *decoder) {
  AsyncStore *store = new_details(decoder, sizeof *store);
  require_modifier(decoder, "async");
  require_modifier(decoder, "mbarrier::complete_tx::bytes");
  take_choice(decoder, "weak|relaxed", 0);
  take_modifier(decoder, "cluster");
  store->space = take_modifier(decoder, "shared::cluster") ? SPACE_CLUSTER : SPACE_GENERIC;
  store->count = take_vector_length(decoder);
  PtxType type = take_type(decoder, INTEGER_TYPES(32) | INTEGER_TYPES(64) | TYPES(PTX_F32) | TYPES(PTX_F64));
  store->element_bytes = ptx_type_bits(type) / 8;
  if (decoder->data) store->reduction = (AsyncReduction){true, require_choice(decoder, decoder->data), type};
  take_address(decoder);
  take_source_vector(decoder, type, store->count);
  take_address(decoder);
  return run_async_store;
}
