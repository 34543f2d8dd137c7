#include "suite/worker/run_trial.h"

#include <stdlib.h>
#include <string.h>

// A multiple of every alignment that an instruction asks for. Inputs have no guard zones, so that the CPU
// executor sees a read past their end.
enum { GUARD_BYTES = 256 };

typedef struct {
  DeviceAddress allocation, address;
  size_t guard, size, total;
  uint8_t *image; // the buffer between its guard zones
  uint8_t tensor_map[TENSOR_MAP_BYTES];
} Placement;

static ExecStatus place(Executor *executor, const Buffer *buffer, const uint8_t *contents, Placement *placement) {
  placement->guard = buffer->role == ROLE_OUTPUT ? GUARD_BYTES : 0;
  placement->size = storage_bytes(buffer->type, buffer->count);
  placement->total = placement->size + 2 * placement->guard;
  placement->image = memset(allocate_zeroed(placement->total, 1), POISON_BYTE, placement->total);
  memcpy(placement->image + placement->guard, contents, placement->size);
  ExecStatus status = executor->ops->allocate(executor, placement->total, &placement->allocation);
  if (status != EXEC_OK) return status;
  placement->address = placement->allocation + placement->guard;
  return executor->ops->copy_in(executor, placement->allocation, placement->image, placement->total);
}

static ExecStatus collect(Executor *executor, Buffer *buffer, const Placement *placement) {
  ExecStatus status = executor->ops->copy_out(executor, placement->image, placement->allocation, placement->total);
  if (status != EXEC_OK) return status;
  for (size_t i = 0; i < placement->guard; i++) {
    if (placement->image[placement->guard - 1 - i] != POISON_BYTE)
      return executor_fail(executor, EXEC_FAULT, "out-of-bounds write, %zu bytes before %s", i + 1, buffer->name);
    if (placement->image[placement->guard + placement->size + i] != POISON_BYTE)
      return executor_fail(executor, EXEC_FAULT, "out-of-bounds write, %zu bytes after %s", i, buffer->name);
  }
  buffer->actual = reallocate(buffer->actual, placement->size, 1);
  memcpy(buffer->actual, buffer->tensor ? buffer->expected : placement->image + placement->guard, placement->size);
  return EXEC_OK;
}

static ExecStatus encode_map(Executor *executor, const Buffer *buffer, DeviceAddress tensor, uint8_t *encoded) {
  TensorMap map;
  memcpy(&map, buffer->initial, sizeof map);
  map.address = tensor;
  return executor->ops->encode_tensor_map(executor, &map, encoded);
}

ExecStatus run_trial(Executor *executor, Module *module, const char *kernel, Trial *trial) {
  Placement placements[MAX_BUFFERS] = {0};
  Argument arguments[MAX_BUFFERS];
  ExecStatus status = EXEC_OK;
  for (size_t i = 0; i < trial->buffer_count && status == EXEC_OK; i++) {
    const Buffer *buffer = &trial->buffers[i];
    uint8_t *contents = buffer->tensor ? placements[i].tensor_map : buffer->initial;
    if (buffer->tensor)
      status = encode_map(executor, buffer, placements[buffer->tensor - trial->buffers].address, contents);
    if (buffer->role == ROLE_VALUE) {
      arguments[i] = (Argument){contents, storage_bytes(buffer->type, buffer->count)};
    } else if (status == EXEC_OK) {
      arguments[i] = (Argument){&placements[i].address, sizeof(DeviceAddress)};
      status = place(executor, buffer, contents, &placements[i]);
    }
  }

  Launch launch = {kernel,    trial->grid,        trial->block, trial->cluster, trial->dynamic_shared_bytes,
                   arguments, trial->buffer_count};
  if (status == EXEC_OK) status = executor->ops->launch(executor, module, &launch);

  for (size_t i = 0; i < trial->buffer_count; i++) {
    if (status == EXEC_OK && placements[i].allocation) status = collect(executor, &trial->buffers[i], &placements[i]);
    if (placements[i].allocation) executor->ops->release(executor, placements[i].allocation);
    free(placements[i].image);
  }
  if (status == EXEC_OK && trial->normalize) trial->normalize(trial);
  return status;
}
