// Finds conflicting accesses to shared memory that no synchronisation orders, whichever of them happened to run
// first. Happens-before is tracked with vector clocks (race_order.c), and each word remembers the accesses that a
// later one could conflict with (race_shadow.c). Nothing here is particular to a vendor.
//
// A detector serves the waves that can reach one another's shared memory. The functions that synchronise accept a
// NULL detector and do nothing, so a kernel with no shared memory pays nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct RaceDetector RaceDetector;

typedef struct {
  unsigned wave;
  uint64_t lanes;
} Threads;

// What has been released into a barrier or a flag. Start it zeroed; the detector owns what it refers to.
typedef struct {
  struct VectorClock *clock;
} SyncPoint;

RaceDetector *new_race_detector(unsigned wave_count, unsigned wave_size, size_t memory_bytes);
void free_race_detector(RaceDetector *);
// From now on, the detector calls `charge` with each further amount of memory that it takes. If `charge` does not
// return, the detector can only be freed.
typedef void MemoryCharge(void *context, size_t bytes);
void race_charge_growth(RaceDetector *, MemoryCharge *charge, void *context);

// What the threads did before a release is ordered before what any thread does after a later acquire of that point.
void race_release(RaceDetector *, Threads, SyncPoint *);
void race_acquire(RaceDetector *, Threads, const SyncPoint *);
// A relaxed write passes on what came before the thread's last release fence. A relaxed read takes effect at the
// thread's next acquire fence.
void race_relaxed_write(RaceDetector *, Threads, SyncPoint *);
void race_relaxed_read(RaceDetector *, Threads, const SyncPoint *);
void race_fence(RaceDetector *, Threads, bool acquires, bool releases);
// A release fence that covers nothing but the wave's accesses that are marked `initializes`.
void race_fence_initializations(RaceDetector *, Threads);
// A barrier among some lanes of one wave.
void race_synchronize(RaceDetector *, Threads);
// Passes what each lane has acquired to the others, without ordering their own accesses.
void race_share_acquired(RaceDetector *, Threads);

void race_merge(RaceDetector *, SyncPoint *into, const SyncPoint *from);
void race_reset(RaceDetector *, SyncPoint *);
// The point that stands for the atomic variable at these host bytes. The detector must not be NULL.
SyncPoint *race_point_at(RaceDetector *, const void *bytes);
// False while no release or fence could have reached such a point, so that relaxed accesses can skip the look-up.
bool race_tracks_flags(const RaceDetector *);

typedef struct {
  Threads threads; // several lanes may read the same bytes at once; only one may write
  uint32_t offset, size;
  uint32_t site; // for the report, such as a line
  bool writes;
  bool strong;    // atomic or volatile: two such accesses never conflict
  bool redundant; // a write of the value already there, which conflicts with no other write
  // A compare-and-swap conflicts with no read. Formally it does, but compilers and vendors' guides start their
  // compare-and-swap loops with a plain read, whose value is only a guess.
  bool compares;
  bool initializes; // a barrier object
} RaceAccess;

typedef struct {
  unsigned lane; // of the access in hand
  unsigned earlier_wave, earlier_lane;
  uint32_t earlier_site;
  bool earlier_writes;
} Race;

// Records the access. Returns true, and describes the race, if it conflicts with an earlier one.
bool race_check(RaceDetector *, const RaceAccess *, Race *);

// Two short cuts, which make the usual kernel, with its writes and reads between barriers, several times faster.
// The first says that all accesses so far are ordered before all that are to come.
void race_forget_accesses(RaceDetector *);
// The second takes a read by each lane at its own offset, where `span` holds all of them. If nothing there has been
// written, it notes them for later and returns true. Otherwise, call race_check().
typedef struct {
  uint32_t start, end;
} Span;
bool race_defer_reads(RaceDetector *, const RaceAccess *, const uint32_t *offsets, Span span);
