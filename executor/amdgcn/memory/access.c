// Bounds, races and the movement of bytes. The hardware lets a stray access to LDS or scratch pass in silence; here it
// is a fault. Alignment is free, as under the HSA runtime, except for atomics.
#include "executor/amdgcn/memory/access.h"
#include "executor/common/written.h"

enum { SCRATCH_POISON_STEP = 256 };

static const struct Size {
  const char *name;
  unsigned bytes;
  bool sign_extends;
} sizes[] = {
    {"byte", 1, false},  {"ubyte", 1, false}, {"sbyte", 1, true},    {"short", 2, false},    {"ushort", 2, false},
    {"sshort", 2, true}, {"dword", 4, false}, {"dwordx2", 8, false}, {"dwordx3", 12, false}, {"dwordx4", 16, false},
    {"b8", 1, false},    {"u8", 1, false},    {"i8", 1, true},       {"b16", 2, false},      {"u16", 2, false},
    {"i16", 2, true},    {"b32", 4, false},   {"b64", 8, false},     {"b96", 12, false},     {"b128", 16, false},
};

bool gcn_size_transfer(Transfer *transfer, const char *suffix) {
  const struct Size *size;
  FIND_NAMED(size, sizes, suffix);
  if (!size) return false;
  transfer->bytes = size->bytes;
  transfer->sign_extends = size->sign_extends;
  return true;
}

void gcn_check_transfer(Decoder *decoder, const Transfer *transfer) {
  const Operand *const operands[] = {&transfer->loaded, &transfer->stored, &transfer->compared};
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    if (operands[i]->kind != OPERAND_OFF &&
        (!is_vector(operands[i]) || operands[i]->count != (transfer->bytes + 3) / 4))
      gcn_reject(decoder, "data registers of that size");
}

static uint8_t *scratch_bytes(Wave *wave, unsigned lane, uint64_t offset, unsigned bytes) {
  size_t size = wave->machine->scratch_bytes;
  if (offset > size || bytes > size - offset) return NULL;
  if (offset + bytes > wave->scratch_in_use) {
    size_t end = align_up(offset + bytes, SCRATCH_POISON_STEP);
    if (end > size) end = size;
    for (unsigned each = 0; each < LANES; each++)
      memset(wave->scratch + each * size + wave->scratch_in_use, UNINITIALIZED_BYTE, end - wave->scratch_in_use);
    wave->scratch_in_use = end;
  }
  return wave->scratch + lane * size + offset;
}

static uint8_t *find_bytes(Wave *wave, const Transfer *transfer, unsigned lane, Place place) {
  unsigned bytes = transfer->bytes;
  Machine *machine = wave->machine;
  if (place.space == SPACE_SCRATCH) return scratch_bytes(wave, lane, place.address, bytes);
  if (place.space == SPACE_LDS)
    return place.address + bytes <= machine->lds_bytes ? machine->lds + place.address : NULL;
  const Region *region = find_region(&machine->module->executor->memory, place.address, bytes);
  if (region && transfer->stored.kind) note_written(region, place.address, bytes);
  return region ? host_bytes(place.address) : NULL;
}

static _Noreturn void report_bounds(const Wave *wave, const Transfer *transfer, unsigned lane, Place place) {
  const char *verb = transfer->stored.kind ? "write" : "read";
  if (place.space == SPACE_GLOBAL) // host addresses differ from run to run, so the report leaves them out
    gcn_fault(wave, "out-of-bounds %s of %u bytes of global memory, by lane %u", verb, transfer->bytes, lane);
  bool in_lds = place.space == SPACE_LDS;
  gcn_fault(wave, "out-of-bounds %s of %u bytes at offset %ju of %zu bytes of %s, by lane %u", verb, transfer->bytes,
            (uintmax_t)place.address, in_lds ? wave->machine->lds_bytes : wave->machine->scratch_bytes,
            in_lds ? "LDS" : "scratch", lane);
}

// An atomic instruction does not say how it is ordered, so each counts as both an acquire and a release.
static void check_for_race(Wave *wave, const Transfer *transfer, uint32_t offset, bool redundant) {
  RaceDetector *races = wave->machine->races;
  RaceAccess access = {.threads = {wave->index, 1},
                       .offset = offset,
                       .size = transfer->bytes,
                       .site = wave->current->line,
                       .writes = transfer->stored.kind != OPERAND_OFF,
                       .strong = transfer->atomic.operation != NULL,
                       .redundant = redundant,
                       .compares = transfer->compared.kind != OPERAND_OFF};
  SyncPoint *point = access.strong ? race_point_at(races, wave->machine->lds + offset) : NULL;
  if (point) race_acquire(races, access.threads, point);
  Race race;
  if (race_check(races, &access, &race))
    gcn_fault(wave, "race on LDS at offset %u: nothing orders this %s after the %s at line %u by wave %u", offset,
              access.writes ? "write" : "read", race.earlier_writes ? "write" : "read", race.earlier_site,
              race.earlier_wave);
  if (point) race_release(races, access.threads, point);
}

// Atomics round to nearest whatever the mode, and only a sum of f32 can lose subnormals: in LDS as the mode says, and
// in global memory before gfx942. (Its manual says that gfx942 flushes too; LLVM's later table says that it does not.)
static uint32_t atomic_mode(const Wave *wave, const Transfer *transfer, Space space) {
  uint32_t mode = MODE_IEEE | MODE_KEEPS_OTHER_SUBNORMALS;
  if (!transfer->adds) return mode | MODE_KEEPS_F32_SUBNORMALS;
  if (space == SPACE_LDS) return mode | (wave->mode & MODE_KEEPS_F32_SUBNORMALS);
  return same_text(wave->machine->module->arch, "gfx942") ? mode | MODE_KEEPS_F32_SUBNORMALS : mode;
}

static uint64_t atomic_result(Wave *wave, const Transfer *transfer, unsigned lane, Place place, uint64_t old,
                              uint64_t stored) {
  if (place.address % transfer->bytes)
    gcn_fault(wave, "misaligned atomic operation on %u bytes, by lane %u", transfer->bytes, lane);
  uint64_t compared = 0;
  if (transfer->compared.kind) gcn_gather(wave, &transfer->compared, lane, &compared);
  ValueType type = transfer->atomic.result;
  Lane sources = {.in = {typed_value(type, old), typed_value(type, stored), typed_value(type, compared)},
                  .form = &transfer->atomic,
                  .mode = atomic_mode(wave, transfer, place.space)};
  return transfer->atomic.operation(&sources);
}

static void transfer_lane(Wave *wave, const Transfer *transfer, unsigned lane, Place place) {
  uint8_t *bytes = find_bytes(wave, transfer, lane, place);
  if (!bytes) report_bounds(wave, transfer, lane, place);
  uint64_t old[MAX_ACCESS_BYTES / 8] = {0}, stored[MAX_ACCESS_BYTES / 8] = {0};
  memcpy(old, bytes, transfer->bytes);
  if (transfer->stored.kind) {
    gcn_gather(wave, &transfer->stored, lane, stored);
    if (transfer->upper_half) stored[0] >>= 16;
    if (transfer->atomic.operation) stored[0] = atomic_result(wave, transfer, lane, place, old[0], stored[0]);
    memcpy(bytes, stored, transfer->bytes);
  }
  if (place.space == SPACE_LDS && wave->machine->races)
    check_for_race(wave, transfer, place.address, transfer->stored.kind && memcmp(old, stored, transfer->bytes) == 0);
  if (transfer->sign_extends) old[0] = field_value(old[0], 8 * transfer->bytes, true);
  if (transfer->loaded.kind) gcn_scatter(wave, &transfer->loaded, lane, old);
}

unsigned gcn_transfer(Wave *wave, const Transfer *transfer, const Place places[LANES]) {
  gcn_check_ready(wave, &transfer->stored, "read");
  gcn_check_ready(wave, &transfer->compared, "read");
  unsigned queues = 0;
  EACH_LANE(lane, active_lanes(wave)) {
    transfer_lane(wave, transfer, lane, places[lane]);
    queues |= 1 << (places[lane].space == SPACE_LDS ? QUEUE_LDS : QUEUE_VECTOR);
  }
  if (transfer->stored.kind && queues >> QUEUE_LDS & 1)
    wave->lds_write = (Pending){.tickets[QUEUE_LDS] = wave->issued[QUEUE_LDS] + 1, .line = wave->current->line};
  return queues;
}
