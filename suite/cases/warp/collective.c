// Each warp of a trial gets a different style of input, so that votes and matches come out every way.
#include "suite/reference/collective.h"
#include "suite/cases/case.h"

enum { WARPS = 8, THREADS = WARPS * WARP_LANES, ANY = -1 };

typedef enum { PATTERN_full, PATTERN_groups, PATTERN_branch, PATTERN_sunk, PATTERN_split } Pattern;

typedef struct {
  Pattern pattern;
  CollectiveOperation operation;
  Type type, result_type;
  int width, operand;
} Variant;

typedef struct {
  uint64_t values[WARP_LANES];
  uint32_t members[WARP_LANES], takes;
} WarpInputs;

static uint64_t draw_value(Trial *trial, Type type) {
  if (is_float(type) && trial->conditions.fast_math) return random_float(&trial->random, type, -20, 20);
  return random_or_edge(&trial->random, type);
}

// Warps have: all zeros; one value; one value but for a zero; zeros but for a top bit; values that differ in one
// bit; one value but for a top bit; one value but for a top bit alone; and otherwise random values.
static void draw_values(Trial *trial, const Variant *variant, int warp, uint64_t *values) {
  Type type = variant->type;
  uint64_t common = draw_value(trial, type) | 1;
  uint64_t zero = is_float(type) && trial->conditions.fast_math ? number_bits(type, 1) : 0;
  uint64_t top_bit = type_mask(type) / 2 + 1;
  int odd_one = random_below(&trial->random, WARP_LANES);
  for (int lane = 0; lane < WARP_LANES; lane++) {
    uint64_t random = draw_value(trial, type);
    uint64_t flip = (uint64_t[]){0, 2, top_bit}[random_below(&trial->random, 3)];
    uint64_t styles[] = {zero,
                         common,
                         lane == odd_one ? zero : common,
                         lane == odd_one ? zero ^ top_bit : zero,
                         common ^ flip,
                         lane == odd_one ? common ^ top_bit : common,
                         lane == odd_one ? zero ^ top_bit : common};
    values[lane] = warp < (int)COUNT_OF(styles) && !is_shuffle(variant->operation) ? styles[warp] : random;
  }
}

static void draw_members(Trial *trial, Pattern pattern, WarpInputs *inputs) {
  uint32_t takes = inputs->takes = random_bits(&trial->random), more = random_bits(&trial->random);
  for (int lane = 0; lane < WARP_LANES; lane++) {
    uint32_t side = takes >> lane & 1 ? takes : ~takes;
    uint32_t group = takes >> lane & 1 ? side : side & (more >> lane & 1 ? more : ~more);
    inputs->members[lane] = pattern == PATTERN_groups ? group : pattern == PATTERN_branch ? side : UINT32_MAX;
  }
}

// Reading a lane that takes no part is undefined, so the operand is drawn again until it avoids that.
static uint64_t draw_shuffle(Trial *trial, const Variant *variant, const WarpInputs *inputs, int lane, int width,
                             int *operand) {
  int source;
  do {
    *operand = variant->operand == ANY ? (int)random_below(&trial->random, WARP_LANES) : variant->operand;
    source = shuffle_source(variant->operation, lane, *operand, width);
  } while (source >= 0 && !(inputs->members[lane] >> source & 1));
  uint64_t predicate = variant->result_type != variant->type && source >= 0;
  return predicate << 32 | inputs->values[source >= 0 ? source : lane];
}

// Collectives move bits, so a NaN must keep its payload.
static Type bits_of(Type type) { return type == TYPE_f32 ? TYPE_u32 : type == TYPE_f64 ? TYPE_u64 : type; }

static size_t whole_warp(const Trial *trial, const Buffer *output, size_t index, Operand *operands) {
  (void)output;
  operands[0] = (Operand){&trial->buffers[1], index / WARP_LANES * WARP_LANES, WARP_LANES, 1};
  for (size_t i = 1; i < 4; i++) operands[i] = (Operand){&trial->buffers[i + 1], index, 1, 1};
  return 4;
}

static void prepare(Trial *trial, const void *parameters) {
  const Variant *variant = parameters;
  trial->block.x = THREADS;
  trial->find_operands = whole_warp;
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, bits_of(variant->result_type), THREADS);
  Buffer *a = add_buffer(trial, "a", ROLE_INPUT, bits_of(variant->type), THREADS);
  Buffer *b = add_buffer(trial, "b", ROLE_INPUT, TYPE_u8, THREADS);
  Buffer *masks = add_buffer(trial, "masks", ROLE_INPUT, TYPE_u32, THREADS);
  Buffer *takes = add_buffer(trial, "takes", ROLE_INPUT, TYPE_u8, THREADS);
  int width = variant->width ? variant->width : 1 << trial->index;
  set_bits(add_buffer(trial, "w", ROLE_VALUE, TYPE_u8, 1), 0, width);

  WarpInputs inputs;
  for (int t = 0; t < THREADS; t++) {
    int lane = t % WARP_LANES, operand = 0;
    if (lane == 0) {
      draw_values(trial, variant, t / WARP_LANES, inputs.values);
      draw_members(trial, variant->pattern, &inputs);
    }
    uint64_t result = is_shuffle(variant->operation) ? draw_shuffle(trial, variant, &inputs, lane, width, &operand)
                                                     : collective_result(variant->operation, variant->type,
                                                                         inputs.values, inputs.members[lane], lane);
    bool is_taken = inputs.takes >> lane & 1;
    set_bits(a, t, inputs.values[lane]);
    set_bits(b, t, operand);
    set_bits(masks, t, inputs.members[lane]);
    set_bits(takes, t, is_taken);
    if (is_taken || variant->pattern <= PATTERN_groups)
      expect_bits(d, t, result);
    else if (variant->pattern == PATTERN_split)
      expect_bits(d, t, ~result & type_mask(d->type));
  }
}

#define COLLECTIVE(name, pattern, operation, type, result_type, width, operand, needs, promised, ...) \
  {.kernel = #name, .features = needs, .instructions = promised, .prepare = prepare, .trials = (width) ? 1 : 6, \
   .parameters = &(const Variant){PATTERN_##pattern, COLLECTIVE_##operation, TYPE_##type, TYPE_##result_type, width, operand}},
static const Case cases[] = {
#include "kernels/warp/collective.def"
};
DEFINE_CASES(warp, collective, "cuda", cases);
