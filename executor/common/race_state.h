// What the two halves of the race detector share.
//
// Time is counted for each wave, and advances whenever one of its lanes releases. A vector clock says, for each
// thread, up to which time its accesses are known to have happened. Clocks are shared between threads and copied
// on writing, so after a barrier the whole block refers to one.
#pragma once

#include "executor/common/arena.h"
#include "executor/common/race.h"

typedef struct VectorClock {
  struct VectorClock *next_free;
  size_t references;
  uint64_t version;  // names these contents
  uint64_t absorbed; // a version known to be no later, which saves most comparisons
  // First a time for each wave, which holds for all its lanes; then one for each thread; then one for each wave
  // that holds only for its initializations.
  uint32_t times[];
} VectorClock;

typedef struct {
  SyncPoint known;    // what happens before the thread's next access
  SyncPoint fenced;   // what its last release fence covered
  SyncPoint observed; // what its next acquire fence will add
} ThreadOrder;

// The stronger an access is, the less it conflicts with.
enum { STRENGTH_WEAK, STRENGTH_ATOMIC, STRENGTH_COMPARING };

// Accesses by some lanes of a wave to some bytes of a word.
typedef struct {
  uint64_t lanes;
  uint32_t next; // in the word's list; 0 ends it
  uint32_t time, site;
  uint16_t wave;
  uint8_t bytes : 4, initializes : 1;
  uint8_t strength;
} AccessRecord;

typedef struct {
  uint32_t writes, reads;
  uint32_t era;  // the lists count only if this is the detector's
  bool has_weak; // either list has had a weak access
} WordHistory;

typedef struct {
  RaceAccess access;
  uint32_t time;
} DeferredRead;

enum { MAX_DEFERRED_READS = 4096 };

struct RaceDetector {
  Arena arena;
  unsigned wave_count, wave_size;
  uint32_t *wave_times;
  ThreadOrder *threads;
  VectorClock *free_clocks;
  uint64_t last_version;
  Map flags;
  bool fenced;
  MemoryCharge *charge; // or NULL
  void *charge_context;
  size_t charged_arena_bytes;

  WordHistory *words;
  VECTOR(AccessRecord) records;
  uint32_t free_records, access_count, era;

  VECTOR(DeferredRead) deferred;
  uint32_t *deferred_offsets; // `wave_size` for each
  Span written, deferred_span;
};

#define FOR_EACH_LANE(lane, mask) \
  for (uint64_t lane##_rest = (mask), lane; lane##_rest && (lane = __builtin_ctzll(lane##_rest), true); \
       lane##_rest &= lane##_rest - 1)

static inline void charge_growth(const RaceDetector *detector, size_t bytes) {
  if (detector->charge) detector->charge(detector->charge_context, bytes);
}

static inline ThreadOrder *order_of(const RaceDetector *detector, unsigned wave, unsigned lane) {
  return &detector->threads[wave * detector->wave_size + lane];
}

static inline size_t time_index(const RaceDetector *detector, unsigned wave, unsigned lane) {
  return detector->wave_count + wave * detector->wave_size + lane;
}

static inline size_t initialization_index(const RaceDetector *detector, unsigned wave) {
  return time_index(detector, detector->wave_count, 0) + wave;
}
