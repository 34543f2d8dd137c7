// cp.async.bulk and cp.reduce.async.bulk on contiguous bytes. A multicast is one operation for each block it reaches.
#include "executor/ptx/async/operation.h"

enum { DESTINATION, SOURCE, SIZE, BARRIER, MASK };

static bool is_shared(Space space) { return space == SPACE_SHARED || space == SPACE_CLUSTER; }

// An operation keeps host pointers to both of its ends, so neither may be a stack, which moves as it grows.
static bool is_possible(BulkRoute route) {
  if (route.multicast && !is_shared(route.to)) return false;
  if (route.from == SPACE_GLOBAL) return route.prefetch || is_shared(route.to);
  return is_shared(route.from) && (route.to == SPACE_GLOBAL || is_shared(route.to));
}

BulkRoute take_bulk_route(Decoder *decoder) {
  BulkRoute route = {0};
  require_modifier(decoder, "async");
  require_modifier(decoder, "bulk");
  route.prefetch = take_modifier(decoder, "prefetch");
  if (route.prefetch)
    require_modifier(decoder, "L2");
  else
    route.to = take_space(decoder);
  route.from = take_space(decoder);
  if (!route.prefetch)
    require_modifier(decoder, route.to == SPACE_GLOBAL ? "bulk_group" : "mbarrier::complete_tx::bytes");
  route.multicast = take_modifier(decoder, "multicast::cluster");
  route.reduction.applies = take_modifier(decoder, "reduce");
  if (route.reduction.applies) route.reduction.kind = require_choice(decoder, REDUCTION_NAMES);
  if (!is_possible(route)) reject(decoder);
  return route;
}

uint32_t multicast_ranks(Warp *warp, int lane, const PtxOperand *mask) {
  uint32_t ranks = (uint16_t)lane_value(warp, mask, lane);
  if (ranks >> machine_of(warp)->cluster_blocks)
    warp_fault(warp, lane, "the multicast mask %#x names a block outside the cluster", ranks);
  return ranks;
}

void require_cluster_launch(Warp *warp) {
  if (!machine_of(warp)->explicit_cluster) warp_fault(warp, ANY_LANE, "this instruction needs a launch with clusters");
}

Mbarrier *find_destination_mbarrier(Warp *warp, int lane, Space space, uint64_t address, uint64_t destination) {
  if ((uint32_t)(address ^ destination) >> SHARED_RANK_SHIFT)
    warp_fault(warp, lane, "the mbarrier is not in the block that the data goes to");
  return find_mbarrier(warp, lane, space, address);
}

static uint32_t read_size(Warp *warp, const PtxOperand *operand, int lane) {
  uint32_t size = lane_value(warp, operand, lane);
  if (size % CHUNK_BYTES) warp_fault(warp, lane, "a bulk copy of %u bytes, which is no multiple of 16", size);
  return size;
}

static void issue_copy(Warp *warp, const Instruction *instruction, int lane, uint64_t destination, uint64_t barrier) {
  const BulkRoute *route = instruction->details;
  Access read = {route->from, read_size(warp, &instruction->operands[SIZE], lane), .alignment = CHUNK_BYTES};
  Access write = {route->to, read.size, CHUNK_BYTES, .writes = true, .strong = route->reduction.applies};
  const uint8_t *from = access_lane(warp, &read, lane, lane_address(warp, &instruction->operands[SOURCE], lane));
  uint8_t *to = access_lane(warp, &write, lane, destination);
  check_proxy_fence(warp, lane, from, write.size);
  if (route->reduction.applies) check_proxy_fence(warp, lane, to, write.size);

  Operation *operation = begin_operation(warp, lane, route->to == SPACE_GLOBAL ? TRACK_BULK_GROUP : TRACK_TRANSACTIONS);
  operation->reduction = route->reduction;
  add_piece(operation, to, from, write.size);
  if (route->to != SPACE_GLOBAL)
    track_with_mbarrier(operation, find_destination_mbarrier(warp, lane, route->to, barrier, destination));
}

static void run_bulk_copy(Warp *warp, const Instruction *instruction) {
  const BulkRoute *route = instruction->details;
  const PtxOperand *operands = instruction->operands;
  if (is_shared(route->from) && is_shared(route->to)) require_cluster_launch(warp);
  FOR_LANES(lane, warp->active) {
    uint64_t destination = lane_address(warp, &operands[DESTINATION], lane);
    uint64_t barrier = route->to == SPACE_GLOBAL ? 0 : lane_address(warp, &operands[BARRIER], lane);
    if (!route->multicast)
      issue_copy(warp, instruction, lane, destination, barrier);
    else
      FOR_LANES(rank, multicast_ranks(warp, lane, &operands[MASK]))
    issue_copy(warp, instruction, lane, address_in_rank(destination, rank), address_in_rank(barrier, rank));
  }
}

// It is only a hint, so it may lie outside any allocation.
static void run_bulk_prefetch(Warp *warp, const Instruction *instruction) {
  FOR_LANES(lane, warp->active) {
    read_size(warp, &instruction->operands[1], lane);
    if (lane_address(warp, &instruction->operands[0], lane) % CHUNK_BYTES)
      warp_fault(warp, lane, "misaligned prefetch: it needs an alignment of 16");
  }
}

Handler *decode_bulk_copy(Decoder *decoder) {
  BulkRoute *route = new_details(decoder, sizeof *route);
  *route = take_bulk_route(decoder);
  if (route->reduction.applies) {
    take_modifier(decoder, "noftz");
    route->reduction.type = take_type(decoder, INTEGER_TYPES(32) | INTEGER_TYPES(64) | TYPES(PTX_F16) |
                                                   TYPES(PTX_BF16) | TYPES(PTX_F32) | TYPES(PTX_F64));
  }
  if (!route->prefetch) take_address(decoder);
  take_address(decoder);
  take_source(decoder, PTX_U32);
  if (!route->prefetch && route->to != SPACE_GLOBAL) take_address(decoder);
  if (route->multicast) take_source(decoder, PTX_B16);
  take_cache_policy(decoder);
  return route->prefetch ? run_bulk_prefetch : run_bulk_copy;
}
