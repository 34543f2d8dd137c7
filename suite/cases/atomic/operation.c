// In the first trials each thread has a cell to itself, and edge values meet. In the last, for operations whose
// result does not depend on their order, all threads contend for a few cells.
#include "suite/cases/program.h"
#include "suite/reference/atomic.h"

#include <math.h>

enum { THREADS = PROGRAM_THREADS, MIDDLE = THREADS / 2, SEPARATE_TRIALS = 2, CONTENDED_CELLS = 5 };

typedef struct {
  AtomicOperation operation;
  Type type;
  unsigned count;
  bool returns;
} Variant;

typedef struct {
  Buffer *cells, *olds, *b, *c, *where;
} Buffers;

// Whether a single-precision sum flushes subnormals depends on the state space, so none is let in or out.
static uint64_t draw(Trial *trial, Type type) {
  if (!is_float(type)) return random_or_edge(&trial->random, type);
  if (trial->index == 0 || trial->conditions.fast_math) return random_float(&trial->random, type, -3, 3);
  for (;;) {
    uint64_t bits = random_or_edge(&trial->random, type);
    double magnitude = fabs(number_value(type, bits));
    if (type != TYPE_f32 || !(magnitude > 0 && magnitude < 0x1p-100)) return bits;
  }
}

static void prepare_separate(Trial *trial, const Variant *variant, const Buffers *buffers) {
  Type type = variant->type;
  for (size_t i = 0; i < buffers->cells->count; i++) set_bits(buffers->cells, i, draw(trial, type));
  for (size_t t = 0; t < THREADS; t++) {
    size_t cell = (t * 37 + 11) % THREADS;
    bool matches = random_below(&trial->random, 2);
    set_bits(buffers->where, t, (uint8_t)(cell - MIDDLE));
    for (size_t k = 0; k < variant->count; k++) {
      size_t mine = t * variant->count + k, shared = cell * variant->count + k;
      uint64_t old = get_bits(buffers->cells, shared), operand = draw(trial, type);
      if (!is_float(type) && t % 8 < 3) operand = (old + t % 8 - 1) & type_mask(type);
      uint64_t flip = UINT64_C(1) << random_below(&trial->random, type_info[type].bits);
      set_bits(buffers->b, mine, operand);
      // Half of the compare-and-swaps succeed. The others differ in one bit of one element.
      set_bits(buffers->c, mine, matches || k != t / 2 % variant->count ? old : old ^ flip);
      expect_bits(buffers->cells, shared, atomic_result(variant->operation, type, old, operand, matches ? old : ~old));
      if (variant->returns) expect_bits(buffers->olds, mine, old);
    }
  }
}

// Floats are small whole numbers, so that every sum is exact. Masks are sparse, so that each thread's shows.
static uint64_t draw_contended(Trial *trial, const Variant *variant) {
  Type type = variant->type;
  if (is_float(type)) return number_bits(type, random_between(&trial->random, 1, 7));
  uint64_t bit = UINT64_C(1) << random_below(&trial->random, type_info[type].bits);
  if (variant->operation == ATOMIC_and) return ~bit & type_mask(type);
  return variant->operation == ATOMIC_or ? bit : random_bits(&trial->random) & type_mask(type);
}

static void prepare_contended(Trial *trial, const Variant *variant, const Buffers *buffers) {
  for (size_t i = 0; i < buffers->cells->count; i++) set_bits(buffers->cells, i, draw_contended(trial, variant));
  for (size_t i = 0; i < buffers->b->count; i++) {
    size_t t = i / variant->count, shared = t % CONTENDED_CELLS * variant->count + i % variant->count;
    uint64_t so_far = load_element(variant->type, buffers->cells->expected, shared),
             operand = draw_contended(trial, variant);
    set_bits(buffers->where, t, (uint8_t)(t % CONTENDED_CELLS - MIDDLE));
    set_bits(buffers->b, i, operand);
    expect_bits(buffers->cells, shared, atomic_result(variant->operation, variant->type, so_far, operand, 0));
    if (variant->returns) expect_anything(buffers->olds, i);
  }
}

static void prepare(Trial *trial, const void *parameters) {
  const Variant *variant = parameters;
  launch_threads(trial, THREADS);
  size_t count = THREADS * variant->count;
  Buffers buffers;
  buffers.cells = add_buffer(trial, "cells", ROLE_OUTPUT, variant->type, count);
  buffers.olds = add_buffer(trial, "olds", ROLE_OUTPUT, variant->type, count);
  buffers.b = add_buffer(trial, "b", ROLE_INPUT, variant->type, count);
  buffers.c = add_buffer(trial, "c", ROLE_INPUT, variant->type, count);
  buffers.where = add_buffer(trial, "where", ROLE_INPUT, TYPE_s8, THREADS);
  (trial->index < SEPARATE_TRIALS ? prepare_separate : prepare_contended)(trial, variant, &buffers);
}

#define PROGRAMS(X) \
  X(lock_with_fences, NULL, "atom " FENCE, sum_of_words(a, 0, THREADS)) \
  X(builtin_lock, "atomic-builtins", SHOWS_ACQUIRE("atom"), sum_of_words(a, 0, THREADS)) \
  X(threadfence_block, NULL, FENCE, a[t ^ 69] + 0x10001) \
  X(threadfence, NULL, "membar.gl|fence.gpu|membar.sys|fence.sys", a[t ^ 69] + 0x10001) \
  X(threadfence_system, NULL, "membar.sys|fence.sys", a[t ^ 69] + 0x10001) \
  X(ptx_fence_sc, NULL, "fence.sc.gpu", a[t ^ 69] + 0x10001) \
  X(ptx_fence_acq_rel, NULL, "fence.acq_rel.cta", a[t ^ 69] + 0x10001) \
  X(builtin_fence, "atomic-builtins", FENCE, a[t ^ 69] + 0x10001) \
  X(ptx_release_acquire, NULL, "st.release ld.acquire", a[t ^ 69] + 0x10001)
PROGRAMS(DEFINE_PROGRAM)

#define ATOMIC(name, space, operation, type, count, Cell, returns, needs, promised, ...) \
  {.kernel = #name, .features = needs, .instructions = promised, .prepare = prepare, \
   .parameters = &(const Variant){ATOMIC_##operation, TYPE_##type, count, returns}, \
   .trials = SEPARATE_TRIALS + (ATOMIC_##operation < ATOMIC_inc)},
static const Case cases[] = {
#include "kernels/atomic/operation.def"
    PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(atomic, operation, "cuda", cases);
