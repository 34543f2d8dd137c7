#include "suite/cases/program.h"

#include <string.h>

enum { THREADS = 64 };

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

#define PROGRAMS(X) \
  X(is_global, NULL, NULL, a[t] % 4 == 0) \
  X(is_shared, NULL, NULL, a[t] % 4 == 1) \
  X(is_local, NULL, NULL, a[t] % 4 == 2) \
  X(is_constant, NULL, NULL, a[t] % 4 == 3) \
  X(cvta_shared, NULL, NULL, a[t ^ 77]) \
  X(cvta_local, NULL, NULL, a[t] & 1 ? t : a[t]) \
  X(cvta_constant, NULL, NULL, 7) \
  X(ptx_ldu, NULL, "ldu", a[3])
PROGRAMS(DEFINE_PROGRAM)

#define TRANSFER(name, type, count, From, To, needs, promised, ...) \
  {.kernel = #name, .features = needs, .instructions = promised, .prepare = prepare, \
   .parameters = &(const Variant){TYPE_##type, count, #To}},
static const Case cases[] = {
#include "kernels/memory/hint.def"
    PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(memory, hint, "cuda", cases);
