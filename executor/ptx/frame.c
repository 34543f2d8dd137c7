// Frames and local memory. A frame's local variables are at the same addresses in every lane, since all its lanes
// came through the same calls. What alloca takes differs between lanes, so it comes from a separate area.
#include "executor/ptx/machine.h"

#include <stdlib.h>

enum { ROW_ALIGNMENT = 64, SMALLEST_STRIDE = 64 };

void require_working_bytes(Warp *warp, size_t bytes) {
  if (machine_of(warp)->working_bytes + bytes > MAX_WORKING_BYTES)
    warp_unresolved(warp, "the running threads need more than %d MiB" OUR_LIMIT, MEBIBYTES(MAX_WORKING_BYTES));
}

void reserve_working_bytes(Warp *warp, size_t bytes) {
  require_working_bytes(warp, bytes);
  machine_of(warp)->working_bytes += bytes;
}

static void free_lane_memory(Warp *warp, LaneMemory *memory) {
  machine_of(warp)->working_bytes -= (size_t)memory->stride * WARP_SIZE;
  free(memory->bytes);
  *memory = (LaneMemory){0};
}

void grow_lane_memory(Warp *warp, LaneMemory *memory, uint32_t bytes_for_each_lane) {
  if (bytes_for_each_lane <= memory->stride) return;
  // An odd number of cache lines, so that the lanes do not all fall in one cache set.
  size_t stride = align_up(bytes_for_each_lane + memory->stride, SMALLEST_STRIDE) | SMALLEST_STRIDE;
  reserve_working_bytes(warp, stride * WARP_SIZE);
  uint8_t *bytes = memset(reallocate(NULL, WARP_SIZE, stride), UNINITIALIZED_BYTE, stride * WARP_SIZE);
  if (memory->bytes) {
    FOR_ALL_LANES(lane) memcpy(bytes + lane * stride, memory->bytes + (size_t)lane * memory->stride, memory->stride);
  }
  free_lane_memory(warp, memory);
  *memory = (LaneMemory){bytes, stride};
}

static size_t frame_size(const Function *function) {
  return sizeof(Frame) + ROW_ALIGNMENT + function->row_count * sizeof(Row);
}

// The kernel's frames pass from one block to the next. Otherwise malloc() keeps returning their pages to the system.
static Frame *allocate_frame(Machine *machine, const Function *function) {
  if (function == machine->kernel && machine->spare_frames.count)
    return machine->spare_frames.items[--machine->spare_frames.count];
  return reallocate(NULL, 1, frame_size(function));
}

static void release_frame(Machine *machine, Frame *frame) {
  machine->working_bytes -= frame_size(frame->function);
  if (frame->function == machine->kernel)
    PUSH(machine->spare_frames, frame);
  else
    free(frame);
}

void free_spare_frames(Machine *machine) {
  for (size_t i = 0; i < machine->spare_frames.count; i++) free(machine->spare_frames.items[i]);
  free(machine->spare_frames.items);
}

static Frame *new_frame(Warp *warp, Frame *caller, const Instruction *call, const Function *function) {
  uint32_t local_start = align_up(caller ? caller->local_end : LOCAL_START, function->frame_alignment);
  // No more aligned than it asks to be, so that code which counts on more is caught.
  if (function->frame_bytes) local_start |= function->frame_alignment;
  uint32_t local_end = local_start + function->frame_bytes;
  unsigned depth = caller ? caller->depth + 1 : 0;
  if (depth > MAX_CALL_DEPTH) warp_unresolved(warp, "calls are more than %d deep" OUR_LIMIT, MAX_CALL_DEPTH);
  if (local_end - LOCAL_START > MAX_LOCAL_BYTES)
    warp_fault(warp, ANY_LANE, "stack overflow: more than %d bytes of local memory", MAX_LOCAL_BYTES);
  grow_lane_memory(warp, &warp->state->stack, local_end - LOCAL_START);
  reserve_working_bytes(warp, frame_size(function));

  Frame *frame = allocate_frame(machine_of(warp), function);
  *frame = (Frame){.function = function,
                   .call = call,
                   .caller = caller,
                   .depth = depth,
                   .local_start = local_start,
                   .local_end = local_end,
                   .registers = (Row *)align_up((uintptr_t)(frame + 1), ROW_ALIGNMENT)};
  memset(frame->registers, UNINITIALIZED_BYTE, function->row_count * sizeof(Row));
  FOR_ALL_LANES(lane) frame->registers[FRAME_ADDRESS_ROW][lane] = local_start;
  return frame;
}

static Frame **siblings_of(Warp *warp, Frame *caller) { return caller ? &caller->callees : &warp->state->kernel_frame; }

Frame *enter_frame(Warp *warp, Frame *caller, const Instruction *call, const Function *function, LaneMask lanes) {
  Frame **link = siblings_of(warp, caller);
  while (*link && ((*link)->call != call || (*link)->function != function)) link = &(*link)->sibling;
  if (!*link) *link = new_frame(warp, caller, call, function);
  Frame *frame = *link;
  frame->lanes |= lanes;
  FOR_LANES(lane, lanes) {
    frame->callers_alloca_bytes[lane] = warp->state->alloca_bytes[lane];
    if (function->frame_bytes)
      memset(local_bytes(warp, lane, frame->local_start), UNINITIALIZED_BYTE, function->frame_bytes);
  }
  return frame;
}

void leave_frame(Warp *warp, Frame *frame, LaneMask lanes) {
  if (warp->state->alloca_memory.bytes) {
    FOR_LANES(lane, lanes) warp->state->alloca_bytes[lane] = frame->callers_alloca_bytes[lane];
  }
  frame->lanes &= ~lanes;
  if (frame->lanes) return;
  Frame **link = siblings_of(warp, frame->caller);
  while (*link != frame) link = &(*link)->sibling;
  *link = frame->sibling;
  release_frame(machine_of(warp), frame);
}

void free_frames(Warp *warp) {
  for (Frame *frame = warp->state->kernel_frame; frame;) {
    while (frame->callees) frame = frame->callees;
    Frame *caller = frame->caller;
    leave_frame(warp, frame, frame->lanes);
    frame = caller;
  }
  free_lane_memory(warp, &warp->state->stack);
  free_lane_memory(warp, &warp->state->alloca_memory);
}
