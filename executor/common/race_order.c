// The happens-before relation: vector clocks, and how synchronisation passes them between threads.
#include "executor/common/race_state.h"

#include <stdlib.h>
#include <string.h>

RaceDetector *new_race_detector(unsigned wave_count, unsigned wave_size, size_t memory_bytes) {
  RaceDetector *detector = allocate_zeroed(1, sizeof *detector);
  detector->wave_count = wave_count;
  detector->wave_size = wave_size;
  detector->wave_times = arena_allocate(&detector->arena, wave_count * sizeof(uint32_t));
  for (unsigned wave = 0; wave < wave_count; wave++) detector->wave_times[wave] = 1;
  detector->threads = arena_allocate(&detector->arena, sizeof(ThreadOrder) * wave_count * wave_size);
  detector->words = arena_allocate(&detector->arena, (memory_bytes / 4 + 1) * sizeof(WordHistory));
  PUSH(detector->records, (AccessRecord){0}); // so that 0 is no record
  return detector;
}

void free_race_detector(RaceDetector *detector) {
  if (!detector) return;
  free_arena(&detector->arena);
  free(detector->records.items);
  free(detector->deferred.items);
  free(detector->deferred_offsets);
  free(detector);
}

void race_charge_growth(RaceDetector *detector, MemoryCharge *charge, void *context) {
  detector->charge = charge;
  detector->charge_context = context;
  detector->charged_arena_bytes = detector->arena.total;
}

static void *allocate_charged(RaceDetector *detector, size_t size) {
  void *block = arena_allocate(&detector->arena, size);
  size_t growth = detector->arena.total - detector->charged_arena_bytes;
  detector->charged_arena_bytes += growth;
  if (growth) charge_growth(detector, growth);
  return block;
}

static size_t time_count(const RaceDetector *detector) { return initialization_index(detector, detector->wave_count); }

static void assign(RaceDetector *detector, SyncPoint *point, VectorClock *clock) {
  VectorClock *old = point->clock;
  if (clock) clock->references++;
  point->clock = clock;
  if (old && !--old->references) {
    old->next_free = detector->free_clocks;
    detector->free_clocks = old;
  }
}

// The point's clock, ready to be advanced.
static VectorClock *writable(RaceDetector *detector, SyncPoint *point) {
  VectorClock *old = point->clock;
  if (!old || old->references > 1) {
    size_t bytes = time_count(detector) * sizeof(uint32_t);
    VectorClock *copy = detector->free_clocks;
    if (copy)
      detector->free_clocks = copy->next_free;
    else
      copy = allocate_charged(detector, sizeof *copy + bytes);
    copy->absorbed = old ? old->version : 0;
    if (old)
      memcpy(copy->times, old->times, bytes);
    else
      memset(copy->times, 0, bytes);
    assign(detector, point, copy);
  }
  point->clock->version = ++detector->last_version;
  return point->clock;
}

static bool includes(const RaceDetector *detector, VectorClock *later, const VectorClock *earlier) {
  if (!earlier || later == earlier) return true;
  if (!later) return false;
  if (later->absorbed == earlier->version) return true;
  for (size_t i = 0, count = time_count(detector); i < count; i++)
    if (later->times[i] < earlier->times[i]) return false;
  later->absorbed = earlier->version;
  return true;
}

void race_merge(RaceDetector *detector, SyncPoint *into, const SyncPoint *from) {
  VectorClock *source = from->clock;
  if (!source || into->clock == source) return;
  if (includes(detector, source, into->clock)) {
    assign(detector, into, source);
  } else if (!includes(detector, into->clock, source)) {
    VectorClock *clock = writable(detector, into);
    for (size_t i = 0, count = time_count(detector); i < count; i++)
      if (clock->times[i] < source->times[i]) clock->times[i] = source->times[i];
    clock->absorbed = source->version;
  }
}

void race_reset(RaceDetector *detector, SyncPoint *point) { assign(detector, point, NULL); }

static void merge_known(RaceDetector *detector, Threads threads, SyncPoint *point) {
  const VectorClock *merged = NULL;
  FOR_EACH_LANE(lane, threads.lanes) {
    const SyncPoint *known = &order_of(detector, threads.wave, lane)->known;
    if (known->clock != merged) race_merge(detector, point, known);
    merged = known->clock;
  }
}

void race_release(RaceDetector *detector, Threads threads, SyncPoint *point) {
  if (!detector || !threads.lanes) return;
  merge_known(detector, threads, point);
  VectorClock *clock = writable(detector, point);
  uint32_t now = detector->wave_times[threads.wave]++;
  if (threads.lanes == UINT64_MAX >> (64 - detector->wave_size))
    clock->times[threads.wave] = now;
  else
    FOR_EACH_LANE(lane, threads.lanes) clock->times[time_index(detector, threads.wave, lane)] = now;
}

void race_acquire(RaceDetector *detector, Threads threads, const SyncPoint *point) {
  if (!detector || !point->clock) return;
  // Lanes that knew the same before share the result.
  const VectorClock *before = NULL;
  VectorClock *after = point->clock;
  FOR_EACH_LANE(lane, threads.lanes) {
    SyncPoint *known = &order_of(detector, threads.wave, lane)->known;
    if (known->clock == before) {
      assign(detector, known, after);
    } else {
      before = known->clock;
      race_merge(detector, known, point);
      after = known->clock;
    }
  }
}

void race_relaxed_write(RaceDetector *detector, Threads threads, SyncPoint *point) {
  if (!detector) return;
  FOR_EACH_LANE(lane, threads.lanes) race_merge(detector, point, &order_of(detector, threads.wave, lane)->fenced);
}

void race_relaxed_read(RaceDetector *detector, Threads threads, const SyncPoint *point) {
  if (!detector) return;
  FOR_EACH_LANE(lane, threads.lanes) race_merge(detector, &order_of(detector, threads.wave, lane)->observed, point);
}

void race_fence(RaceDetector *detector, Threads threads, bool acquires, bool releases) {
  if (!detector) return;
  detector->fenced |= releases;
  FOR_EACH_LANE(lane, threads.lanes) {
    ThreadOrder *order = order_of(detector, threads.wave, lane);
    if (acquires) {
      race_merge(detector, &order->known, &order->observed);
      race_reset(detector, &order->observed);
    }
    if (releases) race_release(detector, (Threads){threads.wave, UINT64_C(1) << lane}, &order->fenced);
  }
}

void race_fence_initializations(RaceDetector *detector, Threads threads) {
  if (!detector) return;
  detector->fenced = true;
  SyncPoint covered = {0};
  writable(detector, &covered)->times[initialization_index(detector, threads.wave)] =
      detector->wave_times[threads.wave]++;
  FOR_EACH_LANE(lane, threads.lanes) race_merge(detector, &order_of(detector, threads.wave, lane)->fenced, &covered);
  race_reset(detector, &covered);
}

void race_synchronize(RaceDetector *detector, Threads threads) {
  SyncPoint meeting = {0};
  race_release(detector, threads, &meeting);
  race_acquire(detector, threads, &meeting);
  race_reset(detector, &meeting);
}

void race_share_acquired(RaceDetector *detector, Threads threads) {
  if (!detector) return;
  SyncPoint pooled = {0};
  merge_known(detector, threads, &pooled);
  race_acquire(detector, threads, &pooled);
  race_reset(detector, &pooled);
}

SyncPoint *race_point_at(RaceDetector *detector, const void *bytes) {
  uintptr_t word = (uintptr_t)bytes / 4; // narrow atomics are often emulated on the word around them
  void **slot = map_slot(&detector->flags, &detector->arena, &word, sizeof word);
  if (!*slot) *slot = allocate_charged(detector, sizeof(SyncPoint));
  return *slot;
}

bool race_tracks_flags(const RaceDetector *detector) { return detector && (detector->fenced || detector->flags.count); }
