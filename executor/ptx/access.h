// Checked access to device memory. This is the only way from a device address to host bytes: it faults on a null,
// out-of-bounds or misaligned address and on a write to read-only memory, and checks shared memory for races.
#pragma once

#include "executor/ptx/decode.h"

typedef struct {
  Space space;
  uint32_t size;      // bytes, for each lane
  uint32_t alignment; // a power of two; 0 means `size`
  bool writes;
  bool strong;      // atomic, volatile or with a memory order: two strong accesses never race
  bool compares;    // a compare-and-swap
  bool initializes; // mbarrier.init
  bool noncoherent; // ld.global.nc, which must not read what the launch has written
  bool untracked;   // left out of race detection, for a caller that does its own
} Access;

// Base plus offset, for all lanes, of an operand from take_address().
void read_addresses(const Warp *, const PtxOperand *, uint64_t addresses[WARP_SIZE]);

// The host bytes of one access that `lane` makes. The pointer is good until the handler returns.
uint8_t *access_lane(Warp *, const Access *, int lane, uint64_t address);
// The same for each active lane, and faster. The other lanes get bytes that are safe to read, and mean nothing.
void access_lanes(Warp *, const Access *, const uint64_t addresses[WARP_SIZE], uint8_t *bytes[WARP_SIZE]);

// Two short cuts. Where one does not apply it reports nothing, and leaves the access to the functions above.
//
// A warp's addresses are usually equal or evenly spaced, and then only the two ends need a check. Each lane's bytes
// are at `first + lane * step`, and an inactive lane's are safe to read.
typedef struct {
  uint8_t *first; // NULL if the short cut does not apply
  size_t step;
} EvenBytes;
EvenBytes access_evenly(Warp *, const Access *, const PtxOperand *);

// Scattered reads usually stay in one allocation. An aligned read at one of the `count` addresses from `start` needs
// no further check.
typedef struct {
  uint64_t start, count;
} ReadableRange;
ReadableRange readable_around(const Warp *, const Access *, uint64_t global_address);

// The space that a generic address points into: global, shared, cluster (another block's) or local.
Space space_of_generic(const Warp *, uint64_t address);

// Orders these lanes' earlier accesses before their later ones, as bar.warp.sync does. A collective whose lanes
// access memory on each other's behalf calls it before and after.
void synchronize_lanes(Warp *, LaneMask);
