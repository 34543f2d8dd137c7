#include "suite/cases/program.h"
#include "suite/reference/integer.h"

typedef enum { KIND_shared, KIND_local, KIND_generic, KIND_copy, KIND_set, KIND_move_up, KIND_move_down } Kind;

typedef struct {
  Kind kind;
  unsigned length, offset;
} Variant;

enum { MOVE_DISTANCE = 8 };

static void prepare(Trial *, const void *parameters);

#define PROGRAMS(X) \
  X(constant_table, NULL, NULL, primes[a[t] >> 30]) \
  X(constant_generic, NULL, NULL, a[t] & 1 ? primes[t % 4] : a[t]) \
  X(constant_structure, NULL, NULL, a[t] >> 31 ? 0x600089 : 0x308003) \
  X(device_table, NULL, NULL, device_words[a[t] >> 30]) \
  X(device_pointers, NULL, NULL, a[t] >> 31 ? -13 : -17) \
  X(packed_pointer, NULL, NULL, a[t] >> 31 ? -9 : -12) \
  X(device_variable, NULL, NULL, a[t ^ 85]) \
  X(string_literal, NULL, NULL, "lane\0warp"[a[t] % 2 * 5 + t % 5]) \
  X(local_table, NULL, NULL, (a[t] % 7 + 1) * (a[t] % 7 + 1)) \
  X(dynamic_shared, NULL, NULL, a[t ^ 85]) \
  X(static_and_dynamic_shared, NULL, NULL, a[t ^ 85] - a[t ^ 34] / 256 % 256) \
  X(aliased_pointers, NULL, NULL, a[t] & 1 ? 5 - a[t] : a[t] - t)

static const uint32_t primes[] = {2, 3, 5, -7}, device_words[] = {-11, -13, -17, 0};
PROGRAMS(DEFINE_PROGRAM)

#define VARIANT_CASE(name, kind, length, offset) \
  {.kernel = name, .features = KIND_##kind >= KIND_move_up ? "builtin-memmove" : NULL, \
   .prepare = prepare, .parameters = &(const Variant){KIND_##kind, length, offset}},
#define ROUTE(space, type, count, alignment) VARIANT_CASE(#space "_" #type "x" #count, space, count * sizeof(type), 0)
#define BULK(function, name, length, offset) \
  VARIANT_CASE(#function "_" #name "_bytes_at_" #offset, function, length, offset)
static const Case cases[] = {
#include "kernels/memory/space.def"
    PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(memory, space, NULL, cases);

static void expect_slot(const Variant *variant, Buffer *d, const Buffer *a, size_t t, unsigned pick) {
  Kind kind = variant->kind;
  size_t length = variant->length ? variant->length : pick, to = t * SLOT_BYTES + variant->offset, from = to;
  if (kind == KIND_shared) from = (t ^ pick) * SLOT_BYTES;
  if (kind == KIND_local || kind == KIND_generic) from += pick * length;
  if (kind == KIND_move_up) to += MOVE_DISTANCE;
  if (kind == KIND_move_down) from += MOVE_DISTANCE;
  for (size_t i = 0; i < length; i++)
    expect_bits(d, to + i, get_bits(kind >= KIND_move_up ? d : a, kind == KIND_set ? from : from + i));
}

static void prepare(Trial *trial, const void *parameters) {
  const Variant *variant = parameters;
  launch_threads(trial, SLOT_THREADS);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, TYPE_u8, SLOT_THREADS * SLOT_BYTES);
  Buffer *a = add_buffer(trial, "a", ROLE_INPUT, TYPE_u8, d->count);
  Buffer *picks = add_buffer(trial, "picks", ROLE_INPUT, TYPE_u8, SLOT_THREADS);
  for (size_t i = 0; i < d->count; i++)
    set_bits(variant->kind >= KIND_move_up ? d : a, i, random_below(&trial->random, 256));
  for (size_t t = 0; t < SLOT_THREADS; t++) {
    // Lengths run through the smallest, and then up to the largest that fits.
    unsigned pick = variant->length ? random_below(&trial->random, 2) : t < 18 ? t : 13 * t - 213;
    set_bits(picks, t, pick);
    expect_slot(variant, d, a, t, pick);
  }
}
