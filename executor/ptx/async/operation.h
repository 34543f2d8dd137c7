// Asynchronous operations. Each is checked and laid out as pieces when it is issued, but moves its data as late as
// the manual allows: when its group is waited for, or when a test of its mbarrier has just failed. Until then its
// destination in shared memory holds poison and its source is unread, so a missing wait gives a wrong value.
#pragma once

#include "executor/ptx/async/async.h"
#include "executor/ptx/core/core.h"
#include "executor/ptx/core/reduction.h"

enum { CHUNK_BYTES = 16, WARPGROUP_WARPS = 4 };

typedef struct {
  uint64_t signature; // what its bytes hold while it is valid
  int32_t expected, pending, transactions;
  uint32_t phase;
  unsigned operation_count;
  SyncPoint arrivals, completed;
} Mbarrier;

// How an operation's end is observed.
typedef enum { TRACK_COPY_GROUP, TRACK_BULK_GROUP, TRACK_WGMMA_GROUP, TRACK_TRANSACTIONS, TRACK_ARRIVAL } Tracking;

typedef struct {
  uint8_t *to;         // NULL for an operand of wgmma, which must only stay as it is
  const uint8_t *from; // NULL for the operation's `fill`
  uint32_t size;
} Piece;

typedef struct {
  bool applies;
  Reduction kind;
  PtxType type;
} AsyncReduction;

typedef struct {
  Tracking tracking;
  Warp *warp;
  int lane;
  const Instruction *instruction;
  unsigned commits; // by its thread, since it was issued
  Mbarrier *barrier;

  VECTOR(Piece) pieces;
  uint32_t bytes;
  uint16_t fill;
  AsyncReduction reduction;
  uint8_t *data; // the source, once it has been read
  bool complete;
} Operation;

typedef struct {
  bool fenced;                    // since the kernel began
  const Instruction *last_issued; // since the last fence
  uint64_t waits;
  SyncPoint order; // of the whole warpgroup, in its first warp
} WgmmaState;

typedef struct AsyncState {
  VECTOR(Operation *) operations; // oldest first
  Map mbarriers;
  uint8_t *proxy_view; // shared memory as the async proxy sees it
  WgmmaState *warps;
} AsyncState;

// operation.c
AsyncState *async_state(const Warp *);
Operation *begin_operation(Warp *, int lane, Tracking);
// Both ends must have come from access_lane(), or be NULL.
void add_piece(Operation *, uint8_t *to, const uint8_t *from, uint32_t size);
void read_source(Operation *);
void complete_operation(Operation *);
void drop_completed_operations(AsyncState *);
// Faults if these bytes are shared memory that was written after the last fence.proxy.async.
void check_proxy_fence(Warp *, int lane, const uint8_t *bytes, uint32_t size);

// group.c
void commit_group(Warp *, Tracking);
// With `only_reads`, the operations go no further than reading their sources.
void wait_for_groups(Warp *, Tracking, uint64_t groups_left, bool only_reads);

// mbarrier.c
Mbarrier *find_mbarrier(Warp *, int lane, Space, uint64_t address);
// Has the operation report to the barrier. Call it after the last access that the operation makes.
void track_with_mbarrier(Operation *, Mbarrier *);

// bulk.c: what plain and tensor copies share.
typedef struct {
  Space to, from;
  bool multicast, prefetch;
  AsyncReduction reduction;
} BulkRoute;
BulkRoute take_bulk_route(Decoder *);
// The blocks that a copy reaches, a bit for each rank, and the address of the same place in one of them.
uint32_t multicast_ranks(Warp *, int lane, const PtxOperand *mask);
static inline uint64_t address_in_rank(uint64_t address, unsigned rank) {
  return (address & low_bits_mask(SHARED_RANK_SHIFT)) | (uint64_t)rank << SHARED_RANK_SHIFT;
}
// For a write from registers or shared memory to .shared::cluster. It may go to the own block, but not without a
// cluster.
void require_cluster_launch(Warp *);
// The barrier of a write to shared memory, which must be in the block that is written to.
Mbarrier *find_destination_mbarrier(Warp *, int lane, Space, uint64_t address, uint64_t destination);

// Swizzling exchanges the chunks of a 128-byte line, by the low bits of the line's number.
static inline uint32_t swizzled(uint32_t address, Swizzle swizzle, unsigned first_line) {
  return address ^ (((address / 128 - first_line) & low_bits_mask(swizzle)) * CHUNK_BYTES);
}

static inline uint64_t lane_value(const Warp *warp, const PtxOperand *operand, int lane) {
  return read_row(warp, operand)[lane];
}

static inline uint64_t lane_address(const Warp *warp, const PtxOperand *operand, int lane) {
  return (lane_value(warp, operand, lane) + operand->offset) & low_bits_mask(operand->bits);
}

typedef Handler *Decode(Decoder *);
Decode decode_copy, decode_copy_arrive, decode_commit_group, decode_wait_group;
Decode decode_bulk_copy, decode_tensor_copy, decode_async_store;
Decode decode_mbarrier_init, decode_mbarrier_arrive, decode_mbarrier_transactions, decode_mbarrier_wait;
Decode decode_mbarrier_pending_count, decode_tensor_map_replace, decode_tensor_map_copy;
Decode decode_wgmma, decode_wgmma_control;
