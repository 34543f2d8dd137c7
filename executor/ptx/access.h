// Checked access to device memory. This is the only way from a device address to host bytes: it faults on a null,
// out-of-bounds or misaligned address and on a write to read-only memory, and checks shared memory for races.
#pragma once

#include "executor/ptx/decode.h"

typedef struct {
  Space space;
  uint32_t size;      // bytes, for each lane
  uint32_t alignment; // a power of two; 0 means `size`
  bool writes;
  bool strong;    // atomic, volatile or with a memory order: two strong accesses never race
  bool compares;  // a compare-and-swap
  bool untracked; // left out of race detection, for a caller that does its own
} Access;

// Base plus offset, for all lanes, of an operand from take_address().
void read_addresses(const Warp *, const PtxOperand *, uint64_t addresses[WARP_SIZE]);

// The host bytes of one access that `lane` makes. The pointer is good until the handler returns.
uint8_t *access_lane(Warp *, const Access *, int lane, uint64_t address);
// The same for each active lane, and faster. The other lanes get bytes that are safe to read, and mean nothing.
void access_lanes(Warp *, const Access *, const uint64_t addresses[WARP_SIZE], uint8_t *bytes[WARP_SIZE]);

// The space that a generic address points into: global, shared, cluster (another block's) or local.
Space space_of_generic(const Warp *, uint64_t address);

// Orders these lanes' earlier accesses before their later ones, as bar.warp.sync does. A collective whose lanes
// access memory on each other's behalf calls it before and after.
void synchronize_lanes(Warp *, LaneMask);
