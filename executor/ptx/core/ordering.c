// Memory orders and fences. Memory here is sequentially consistent, so these matter only to race detection.
// Scopes are not told apart: each is taken to cover the cluster.
#include "executor/ptx/async/async.h"
#include "executor/ptx/core/core.h"

static const char scopes[] = "cta|cluster|gpu|sys";

Ordering take_ordering(Decoder *decoder) {
  static const Ordering orderings[] = {
      {false, false, false}, {true, false, false}, {true, true, false}, {true, false, true}, {true, true, true}};
  take_choice(decoder, scopes, 0);
  return orderings[1 + take_choice(decoder, "relaxed|acquire|release|acq_rel", -1)];
}

void order_access(Warp *warp, int lane, const uint8_t *bytes, Ordering ordering, bool reads, bool writes) {
  RaceDetector *races = races_of(warp);
  if (!races || (!ordering.releases && !race_tracks_flags(races))) return;
  Threads thread = threads_of(warp, lane_bit[lane]);
  SyncPoint *flag = race_point_at(races, bytes);
  if (reads) (ordering.acquires ? race_acquire : race_relaxed_read)(races, thread, flag);
  if (writes) (ordering.releases ? race_release : race_relaxed_write)(races, thread, flag);
}

static void run_fence(Warp *warp, const Instruction *instruction) {
  const Ordering *ordering = instruction->details;
  race_fence(races_of(warp), threads_of(warp, warp->active), ordering->acquires, ordering->releases);
}

static void run_mbarrier_fence(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  race_fence_initializations(races_of(warp), threads_of(warp, warp->active));
}

static Handler *decode_fence(Decoder *decoder) {
  enum { SEQUENTIAL, BOTH, ACQUIRE, RELEASE } order = take_choice(decoder, "sc|acq_rel|acquire|release", BOTH);
  require_choice(decoder, scopes);
  if (take_modifier(decoder, "mbarrier_init")) return run_mbarrier_fence;
  take_choice(decoder, "sync_restrict::shared::cluster|sync_restrict::shared::cta", 0);
  *(Ordering *)new_details(decoder, sizeof(Ordering)) = (Ordering){true, order != RELEASE, order != ACQUIRE};
  return run_fence;
}

static Handler *decode_membar(Decoder *decoder) {
  static const Ordering both = {true, true, true};
  require_choice(decoder, "cta|gl|sys");
  decoder->instruction->details = &both;
  return run_fence;
}

// Only the async proxy has a view of memory of its own.
static Handler *decode_proxy_fence(Decoder *decoder) {
  require_modifier(decoder, "proxy");
  enum {
    ALIAS,
    ASYNC,
    TENSOR_MAP,
    RESTRICTED
  } kind = require_choice(decoder, "alias|async|tensormap::generic|async::generic");
  if (kind == ALIAS) return run_nothing;
  if (kind == ASYNC) return take_space(decoder) == SPACE_GLOBAL ? run_nothing : run_async_proxy_fence;
  bool acquires = require_choice(decoder, "release|acquire");
  require_choice(decoder, scopes);
  if (kind == RESTRICTED) require_choice(decoder, "sync_restrict::shared::cluster|sync_restrict::shared::cta");
  if (kind == TENSOR_MAP && acquires) {
    take_address(decoder);
    take_integer(decoder);
  }
  return kind == RESTRICTED ? run_async_proxy_fence : run_nothing;
}

const Opcode ordering_opcodes[] = {
    {"fence", decode_fence, NULL},
    {"fence", decode_proxy_fence, NULL},
    {"membar", decode_membar, NULL},
    {"membar", decode_proxy_fence, NULL},
    {0},
};
