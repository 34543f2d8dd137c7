// The life of an operation, and the async proxy. That proxy has a copy of shared memory, which any thread's
// fence.proxy.async brings up to date; an operation that would read stale bytes from it is a fault.
#include "executor/ptx/async/operation.h"

#include <stdlib.h>

// With the room that PUSH() first makes for its pieces.
enum { OPERATION_BYTES = sizeof(Operation) + 8 * sizeof(Piece) };

static size_t cluster_shared_bytes(const Machine *machine) {
  return (size_t)machine->cluster_blocks * machine->shared_stride;
}

AsyncState *async_state(const Warp *warp) {
  Cluster *cluster = warp->block->cluster;
  if (cluster->async) return cluster->async;
  const Machine *machine = machine_of(warp);
  size_t bytes = cluster_shared_bytes(machine);
  AsyncState *state = cluster->async = arena_allocate(&cluster->arena, sizeof *state);
  state->proxy_view = memset(arena_allocate(&cluster->arena, bytes), UNINITIALIZED_BYTE, bytes);
  state->warps = arena_allocate(&cluster->arena, sizeof(WgmmaState) * machine->cluster_blocks * machine->block_warps);
  return state;
}

static uint8_t *in_proxy_view(const Warp *warp, const uint8_t *bytes) {
  return async_state(warp)->proxy_view + (bytes - warp->block->cluster->shared);
}

void run_async_proxy_fence(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  memcpy(async_state(warp)->proxy_view, warp->block->cluster->shared, cluster_shared_bytes(machine_of(warp)));
}

void check_proxy_fence(Warp *warp, int lane, const uint8_t *bytes, uint32_t size) {
  if (is_shared_memory(warp, bytes) && memcmp(in_proxy_view(warp, bytes), bytes, size) != 0)
    warp_fault(warp, lane, "the async proxy reads shared memory that was written with no fence.proxy.async since");
}

Operation *begin_operation(Warp *warp, int lane, Tracking tracking) {
  reserve_working_bytes(warp, OPERATION_BYTES);
  Operation *operation = allocate_zeroed(1, sizeof *operation);
  *operation = (Operation){.tracking = tracking, .warp = warp, .lane = lane, .instruction = warp->instruction};
  AsyncState *state = async_state(warp);
  PUSH(state->operations, operation);
  return operation;
}

static void publish(const Warp *warp, const uint8_t *bytes, uint32_t size) {
  if (is_shared_memory(warp, bytes)) memcpy(in_proxy_view(warp, bytes), bytes, size);
}

void add_piece(Operation *operation, uint8_t *to, const uint8_t *from, uint32_t size) {
  reserve_working_bytes(operation->warp, sizeof(Piece) + size);
  PUSH(operation->pieces, (Piece){to, from, size});
  operation->bytes += size;
  if (!to || operation->reduction.applies || !is_shared_memory(operation->warp, to)) return;
  memset(to, UNINITIALIZED_BYTE, size);
  publish(operation->warp, to, size);
}

static _Noreturn void report(const Operation *operation, const char *message) {
  operation->warp->instruction = operation->instruction;
  warp_fault(operation->warp, operation->lane, "%s", message);
}

void read_source(Operation *operation) {
  if (operation->data) return;
  uint8_t *data = operation->data = allocate_zeroed(operation->bytes + 1, 1);
  for (size_t i = 0; i < operation->pieces.count; data += operation->pieces.items[i++].size) {
    const Piece *piece = &operation->pieces.items[i];
    if (is_shared_memory(operation->warp, piece->from) && !operation->warp->block->live_warps)
      report(operation, "the block exited while this copy could still be reading its shared memory");
    if (piece->from)
      memcpy(data, piece->from, piece->size);
    else
      for (uint32_t byte = 0; byte < piece->size; byte++) data[byte] = operation->fill >> byte % 2 * 8;
  }
}

static void reduce_piece(AsyncReduction reduction, const Piece *piece, const uint8_t *data) {
  unsigned size = ptx_type_bits(reduction.type) / 8;
  for (uint32_t offset = 0; offset < piece->size; offset += size) {
    uint64_t old = 0, operand = 0;
    memcpy(&old, piece->to + offset, size);
    memcpy(&operand, data + offset, size);
    uint64_t result = reduce_pair(reduction.kind, reduction.type, old, operand, true);
    memcpy(piece->to + offset, &result, size);
  }
}

static void finish_piece(const Operation *operation, const Piece *piece, const uint8_t *data) {
  if (!piece->to) {
    if (memcmp(piece->from, data, piece->size) != 0)
      report(operation, "a matrix in shared memory changed before the wgmma.wait_group that covers this instruction");
    return;
  }
  if (operation->reduction.applies)
    reduce_piece(operation->reduction, piece, data);
  else
    memcpy(piece->to, data, piece->size);
  publish(operation->warp, piece->to, piece->size);
}

void complete_operation(Operation *operation) {
  read_source(operation);
  const uint8_t *data = operation->data;
  for (size_t i = 0; i < operation->pieces.count; data += operation->pieces.items[i++].size)
    finish_piece(operation, &operation->pieces.items[i], data);
  operation->complete = true;
  machine_of(operation->warp)->changes++;
}

static void free_operation(Operation *operation) {
  machine_of(operation->warp)->working_bytes -=
      OPERATION_BYTES + operation->pieces.count * sizeof(Piece) + operation->bytes;
  free(operation->pieces.items);
  free(operation->data);
  free(operation);
}

void drop_completed_operations(AsyncState *state) {
  size_t count = state->operations.count;
  state->operations.count = 0;
  for (size_t i = 0; i < count; i++) {
    Operation *operation = state->operations.items[i];
    if (operation->complete)
      free_operation(operation);
    else
      state->operations.items[state->operations.count++] = operation;
  }
}

bool is_used_by_operation(const Cluster *cluster, const Region *region) {
  for (size_t i = 0; cluster->async && i < cluster->async->operations.count; i++) {
    const Operation *operation = cluster->async->operations.items[i];
    for (size_t k = 0; k < operation->pieces.count; k++) {
      const Piece *piece = &operation->pieces.items[k];
      if ((uintptr_t)piece->to - region->start < region->size) return true;
      if (!operation->data && (uintptr_t)piece->from - region->start < region->size) return true;
    }
  }
  return false;
}

// Only a write to global memory can still be seen.
void finish_operations(Cluster *cluster) {
  for (size_t i = 0; cluster->async && i < cluster->async->operations.count; i++) {
    Operation *operation = cluster->async->operations.items[i];
    if (operation->tracking == TRACK_WGMMA_GROUP) report(operation, "no wgmma.wait_group covers this instruction");
    if (operation->tracking == TRACK_BULK_GROUP) complete_operation(operation);
  }
}

void free_operations(Cluster *cluster) {
  if (!cluster->async) return;
  for (size_t i = 0; i < cluster->async->operations.count; i++) free_operation(cluster->async->operations.items[i]);
  free(cluster->async->operations.items);
}
