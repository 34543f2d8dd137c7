// The history of each word of shared memory: a list of writes and a list of reads, newest first. A record is
// dropped once a later access stands in for it, which is when whatever would conflict with the old one must also
// conflict with the new. So the lists stay short, and no race is lost.
#include "executor/common/race_state.h"

#include <string.h>

// Tidying a list that many threads add to usually stops at the first record that has to stay, and only this often goes
// to the end.
enum { FULL_SWEEP_PERIOD = 61 };

// An access by lanes that all know the same, to one word.
typedef struct {
  RaceDetector *detector;
  const RaceAccess *access;
  const VectorClock *known;
  uint64_t lanes;
  uint32_t time;
  uint8_t bytes, strength;
} WordAccess;

// The record's lanes that synchronisation does not order before the access.
static inline uint64_t unsynchronized(const WordAccess *now, const AccessRecord *record) {
  if (!now->known) return record->lanes;
  if (now->known->times[record->wave] >= record->time) return 0;
  if (record->initializes && now->known->times[initialization_index(now->detector, record->wave)] >= record->time)
    return 0;
  const uint32_t *times = &now->known->times[time_index(now->detector, record->wave, 0)];
  uint64_t lanes = 0;
  FOR_EACH_LANE(lane, record->lanes) lanes |= (uint64_t)(times[lane] < record->time) << lane;
  return lanes;
}

static inline bool are_compatible(const WordAccess *now, const AccessRecord *record, bool record_writes) {
  if (now->strength != STRENGTH_WEAK && record->strength != STRENGTH_WEAK) return true;
  return (now->strength == STRENGTH_COMPARING && !record_writes) ||
         (record->strength == STRENGTH_COMPARING && !now->access->writes);
}

static inline bool find_conflict(const WordAccess *now, uint32_t list, bool of_writes, Race *race) {
  for (const AccessRecord *record; list; list = record->next) {
    record = &now->detector->records.items[list];
    if (!(record->bytes & now->bytes) || are_compatible(now, record, of_writes)) continue;
    FOR_EACH_LANE(earlier, unsynchronized(now, record)) {
      uint64_t others = now->lanes;
      if (record->wave == now->access->threads.wave) others &= ~(UINT64_C(1) << earlier);
      if (!others) continue;
      *race = (Race){__builtin_ctzll(others), record->wave, earlier, record->site, of_writes};
      return true;
    }
  }
  return false;
}

static inline void drop_superseded(const WordAccess *now, uint32_t *link, bool to_the_end) {
  RaceDetector *detector = now->detector;
  while (*link) {
    AccessRecord *record = &detector->records.items[*link];
    bool same_wave = record->wave == now->access->threads.wave;
    if (!(record->bytes & ~now->bytes) && record->strength >= now->strength)
      record->lanes = unsynchronized(now, record) & ~(same_wave ? now->lanes : 0);
    if (record->lanes) {
      if (!same_wave && !to_the_end) return;
      link = &record->next;
    } else {
      uint32_t dropped = *link;
      *link = record->next;
      record->next = detector->free_records;
      detector->free_records = dropped;
    }
  }
}

static inline void remember(const WordAccess *now, uint32_t *list) {
  RaceDetector *detector = now->detector;
  const RaceAccess *access = now->access;
  AccessRecord record = {now->lanes,           *list,      now->time,           access->site,
                         access->threads.wave, now->bytes, access->initializes, now->strength};
  AccessRecord *newest = &detector->records.items[*list];
  if (newest->time == record.time && newest->wave == record.wave && newest->site == record.site &&
      newest->bytes == record.bytes && newest->strength == record.strength &&
      newest->initializes == record.initializes) {
    newest->lanes |= record.lanes;
  } else if (detector->free_records) {
    *list = detector->free_records;
    detector->free_records = detector->records.items[*list].next;
    detector->records.items[*list] = record;
  } else {
    if (detector->records.count == detector->records.capacity) // which then doubles
      charge_growth(detector, detector->records.capacity * sizeof record);
    *list = detector->records.count;
    PUSH(detector->records, record);
  }
}

static inline bool check_word(const WordAccess *now, WordHistory *word, Race *race) {
  const RaceAccess *access = now->access;
  // Thousands of atomics may pile up on one word, and need not be compared with one another.
  word->has_weak |= now->strength == STRENGTH_WEAK;
  if (word->has_weak && !access->redundant && find_conflict(now, word->writes, true, race)) return true;
  bool sweeps = ++now->detector->access_count % FULL_SWEEP_PERIOD == 0;
  if (access->writes) {
    if (word->has_weak && find_conflict(now, word->reads, false, race)) return true;
    drop_superseded(now, &word->writes, sweeps || now->strength == STRENGTH_WEAK);
    // A redundant write may yet prove to be unordered with another one, so it stands in for no read.
    if (!access->redundant) drop_superseded(now, &word->reads, sweeps || now->strength == STRENGTH_WEAK);
    remember(now, &word->writes);
  } else {
    drop_superseded(now, &word->reads, sweeps);
    remember(now, &word->reads);
  }
  return false;
}

static bool check_words(WordAccess *now, Race *race) {
  uint32_t end = now->access->offset + now->access->size;
  for (uint32_t offset = now->access->offset; offset < end; offset = (offset | 3) + 1) {
    uint32_t length = end - offset < 4 ? end - offset : 4;
    now->bytes = ((1U << length) - 1) << offset % 4 & 0xf;
    WordHistory *word = &now->detector->words[offset / 4];
    if (word->era != now->detector->era) *word = (WordHistory){.era = now->detector->era};
    if (check_word(now, word, race)) return true;
  }
  return false;
}

static uint8_t strength_of(const RaceAccess *access) {
  return access->compares ? STRENGTH_COMPARING : access->strong ? STRENGTH_ATOMIC : STRENGTH_WEAK;
}

static bool overlap(Span a, Span b) { return a.start < b.end && b.start < a.end; }

static Span enclose(Span a, Span b) {
  if (a.start == a.end) return b;
  return (Span){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}

// They cannot conflict: no write to their bytes came before them, and none has come since.
static void record_deferred_reads(RaceDetector *detector) {
  for (size_t i = 0; i < detector->deferred.count; i++) {
    DeferredRead *read = &detector->deferred.items[i];
    FOR_EACH_LANE(lane, read->access.threads.lanes) {
      read->access.offset = detector->deferred_offsets[i * detector->wave_size + lane];
      WordAccess then = {detector, &read->access, NULL, UINT64_C(1) << lane, read->time, 0, strength_of(&read->access)};
      check_words(&then, &(Race){0});
    }
  }
  detector->deferred.count = 0;
  detector->deferred_span = (Span){0};
}

bool race_defer_reads(RaceDetector *detector, const RaceAccess *access, const uint32_t *offsets, Span span) {
  if (overlap(span, detector->written) || detector->deferred.count == MAX_DEFERRED_READS) return false;
  size_t row_bytes = detector->wave_size * sizeof *offsets, index = detector->deferred.count;
  bool grows = index == detector->deferred.capacity;
  if (grows) charge_growth(detector, index * (sizeof(DeferredRead) + row_bytes));
  PUSH(detector->deferred, (DeferredRead){*access, detector->wave_times[access->threads.wave]});
  if (grows)
    detector->deferred_offsets = reallocate(detector->deferred_offsets, detector->deferred.capacity, row_bytes);
  memcpy(detector->deferred_offsets + index * detector->wave_size, offsets, row_bytes);
  detector->deferred_span = enclose(detector->deferred_span, span);
  return true;
}

void race_forget_accesses(RaceDetector *detector) {
  if (!detector) return;
  detector->era++;
  detector->records.count = 1;
  detector->free_records = 0;
  detector->deferred.count = 0;
  detector->written = detector->deferred_span = (Span){0};
}

bool race_check(RaceDetector *detector, const RaceAccess *access, Race *race) {
  Span span = {access->offset, access->offset + access->size};
  if (overlap(span, detector->deferred_span)) record_deferred_reads(detector);
  if (access->writes) detector->written = enclose(detector->written, span);
  const ThreadOrder *orders = order_of(detector, access->threads.wave, 0);
  uint32_t time = detector->wave_times[access->threads.wave];
  for (uint64_t rest = access->threads.lanes; rest;) {
    WordAccess now = {detector, access, orders[__builtin_ctzll(rest)].known.clock, 0, time, 0, strength_of(access)};
    FOR_EACH_LANE(lane, rest) now.lanes |= (uint64_t)(orders[lane].known.clock == now.known) << lane;
    if (check_words(&now, race)) return true;
    rest &= ~now.lanes;
  }
  return false;
}
