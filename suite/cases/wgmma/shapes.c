// Chains of wgmma. The floating-point values are small integers, so every sum is exact even in f16. The integer
// products of each sum have one sign, so it does not matter after which of them it saturates.
#include "kernels/wgmma/shapes.def"
#include "suite/cases/wgmma/layout.h"

#include <stdlib.h>

enum { SLOT_BYTES = SLOT_CHUNKS * CHUNK_BYTES, MAX_SLOT = SLOT_tf32, MAX_DEPTH = K_dense_b1 };

typedef struct {
  Type a, b;
  size_t a_slot, b_slot, k;
  bool sparse, saturates;
} Link;

typedef struct {
  Type d;
  size_t n, slots;
  const Link *links;
  size_t link_count;
} Chain;

// A or B, with a matrix of each type. The values have MAX_DEPTH to a line.
typedef struct {
  Buffer *image;
  SharedLayout layout;
  size_t lines, line_bytes;
  double *values[MAX_SLOT + 1];
} Factor;

static Factor add_factor(Trial *trial, const char *name, size_t slots, size_t lines, size_t line_bytes) {
  SharedLayout layout = {.leading_offset = (size_t)ATOM_ROWS * CHUNK_BYTES, .stride_offset = slots * SLOT_BYTES};
  Buffer *image = add_buffer(trial, name, ROLE_INPUT, TYPE_u8, (lines / ATOM_ROWS * slots + 1) * SLOT_BYTES);
  return (Factor){image, layout, lines, line_bytes, {0}};
}

static double draw_value(Random *random, Type type, size_t line) {
  if (is_float(type)) return (double)random_between(random, -2, 2);
  if (type != TYPE_s8) return number_value(type, random_bits(random) & type_mask(type));
  double magnitude = (double)random_below(random, 128);
  return line % 2 ? -1 - magnitude : magnitude;
}

static const double *values_in_slot(Trial *trial, Factor *factor, size_t slot, Type type) {
  if (factor->values[slot]) return factor->values[slot];
  double *values = factor->values[slot] = allocate_zeroed(factor->lines * MAX_DEPTH, sizeof *values);
  SharedLayout layout = factor->layout;
  layout.start = slot * SLOT_BYTES;
  Buffer typed = *factor->image;
  typed.type = type;
  typed.count = factor->image->count * 8 / type_info[type].bits;
  for (size_t line = 0; line < factor->lines; line++)
    for (size_t i = 0; storage_bytes(type, i + 1) <= factor->line_bytes && i < MAX_DEPTH; i++) {
      values[line * MAX_DEPTH + i] = draw_value(&trial->random, type, line);
      set_value(&typed, place_in_tile(&layout, type, line, i), values[line * MAX_DEPTH + i]);
    }
  return values;
}

static void apply_link(const Link *link, const Buffer *metadata, const double *a, const double *b, size_t n,
                       double *sums) {
  for (size_t row = 0; row < WGMMA_ROWS; row++) {
    double whole_row[MAX_DEPTH];
    for (size_t column = 0; column < link->k; column++) {
      size_t i = link->sparse ? sparse_position(metadata, link->a, 0, row, column) : column;
      whole_row[column] = i == NOT_STORED ? 0 : a[row * MAX_DEPTH + i];
    }
    for (size_t column = 0; column < n; column++) {
      double *sum = &sums[place_accumulator(n, row, column)];
      *sum = (int32_t)integer_dot_product(TYPE_s32, COMBINE_multiply, link->saturates, whole_row,
                                          b + column * MAX_DEPTH, link->k, *sum);
    }
  }
}

// Integers start within the chain's reach of a limit.
static double draw_addend(Random *random, Type type) {
  if (is_float(type)) return (double)random_between(random, -255, 255);
  return number_value(type, (uint32_t)(INT32_MAX + random_between(random, -(1 << 22), 1 << 22)));
}

static void prepare_chain(Trial *trial, const void *parameters) {
  const Chain *chain = parameters;
  launch_threads(trial, WARPGROUP_THREADS);
  Buffer *a_tile = add_buffer(trial, "a_tile", ROLE_VALUE, TYPE_u32, TILE_FIELDS);
  Buffer *b_tile = add_buffer(trial, "b_tile", ROLE_VALUE, TYPE_u32, TILE_FIELDS);
  const Buffer *metadata = add_metadata(trial, true);
  Factor a = add_factor(trial, "a", chain->slots, WGMMA_ROWS, A_LINE_BYTES);
  Factor b = add_factor(trial, "b", chain->slots, chain->n, (size_t)2 * A_LINE_BYTES);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, chain->d, WGMMA_ROWS * chain->n);
  trial->dynamic_shared_bytes =
      describe_tile(b_tile, 0, &b.layout, describe_tile(a_tile, 0, &a.layout, 0, a.image), b.image);

  double *sums = allocate_zeroed(d->count, sizeof *sums);
  for (size_t i = 0; i < d->count; i++) {
    sums[i] = draw_addend(&trial->random, chain->d);
    set_value(d, i, sums[i]);
  }
  for (const Link *link = chain->links; link < chain->links + chain->link_count; link++) {
    const double *a_values = values_in_slot(trial, &a, link->a_slot, link->a);
    apply_link(link, metadata, a_values, values_in_slot(trial, &b, link->b_slot, link->b), chain->n, sums);
  }
  for (size_t i = 0; i < d->count; i++) expect_value(d, i, sums[i]);
  free(sums);
  for (size_t slot = 0; slot <= MAX_SLOT; slot++) {
    free(a.values[slot]);
    free(b.values[slot]);
  }
}

#define LINK(n, d, density, modifier, a, b) \
  {TYPE_##a, TYPE_##b, SLOT_##a, SLOT_##b, K_##density##_##a, IS_##density, IS_##modifier},
static const Link links_f32[] = {CHAIN_f32(LINK, , 0)}, links_f16[] = {CHAIN_f16(LINK, , 0)},
                  links_s32[] = {CHAIN_s32(LINK, , 0)};

#define SLOTS_f32 SLOT_tf32
#define SLOTS_f16 SLOT_e5m2
#define SLOTS_s32 SLOT_b1
#define NEEDS_f32 "wgmma-sparse"
#define NEEDS_f16 "wgmma-sparse"
#define NEEDS_s32 "wgmma-sparse wgmma-mixed-signs"
#define CHAIN_MACHINE_f32 MACHINE_f16 " " MACHINE_e4m3
#define CHAIN_MACHINE_f16 CHAIN_MACHINE_f32
#define CHAIN_MACHINE_s32 MACHINE_s8 " " MACHINE_b1
#define REQUIRE(n, d, density, modifier, a, b) WGMMA_TEXT(n, d, a, b, density, modifier) " "

#define CHAIN_CASE(d, n) \
  {#d "_n" #n, NEEDS_##d, CHAIN_##d(REQUIRE, , n), CHAIN_MACHINE_##d, prepare_chain, \
   &(const Chain){TYPE_##d, n, SLOTS_##d, links_##d, COUNT_OF(links_##d)}, 1},

static const Case cases[] = {WGMMA_CHAINS(CHAIN_CASE)};
DEFINE_CASES(wgmma, shapes, "cuda wgmma", cases);
