#include "suite/cases/program.h"

#include <string.h>

enum { THREADS = 64, CONSTANT_WORD = 0x70007 };

typedef struct {
  Type type;
  unsigned count;
  const char *destination; // its C type
} Variant;

static void prepare(Trial *trial, const void *parameters) {
  const Variant *variant = parameters;
  Type type = variant->type;
  bool widens = !strcmp(variant->destination, "s64");
  launch_threads(trial, THREADS);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, widens ? TYPE_s64 : type, THREADS * variant->count);
  Buffer *a = add_buffer(trial, "a", ROLE_INPUT, type, d->count);
  for (size_t i = 0; i < a->count; i++) {
    uint64_t bits =
        is_float(type) ? random_float(&trial->random, type, -100, 100) : random_or_edge(&trial->random, type);
    set_bits(a, i, bits);
    expect_bits(d, i, widens ? (uint64_t)integer_value(type, bits) : bits);
  }
}

// The input's top bits choose the global, shared, local or constant space, each of which holds its own word.
static uint32_t word_and_answer(const uint32_t *a, unsigned t, unsigned space) {
  const uint32_t words[] = {a[t], -a[t], ~t, CONSTANT_WORD};
  return words[a[t] >> 30] + (a[t] >> 30 == space);
}

#define PROGRAMS(X) \
  X(is_global, NULL, NULL, word_and_answer(a, t, 0)) \
  X(is_shared, NULL, NULL, word_and_answer(a, t, 1)) \
  X(is_local, NULL, NULL, word_and_answer(a, t, 2)) \
  X(is_constant, NULL, NULL, word_and_answer(a, t, 3)) \
  X(cvta_shared, NULL, NULL, a[t ^ 77]) \
  X(cvta_local, NULL, NULL, a[t] & 1 ? t : a[t]) \
  X(cvta_constant, NULL, NULL, CONSTANT_WORD) \
  X(ptx_ldu, NULL, "ldu", a[3])
PROGRAMS(DEFINE_PROGRAM)

#define TRANSFER(name, type, count, From, To, needs, promised, ...) \
  {.kernel = #name, .features = needs, .instructions = promised, .prepare = prepare, \
   .parameters = &(const Variant){TYPE_##type, count, #To}},
static const Case cases[] = {
#include "kernels/memory/hint.def"
    PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(memory, hint, "cuda", cases);
