#include "suite/cases/program.h"

static uint32_t low_bit(int trial, bool is_chosen, uint32_t random) {
  const uint32_t bits[PROGRAM_TRIALS] = {random & 1, 1, 0, !is_chosen, is_chosen};
  return bits[trial];
}

void prepare_program(Trial *trial, const void *program) {
  launch_threads(trial, PROGRAM_THREADS);
  trial->dynamic_shared_bytes = PROGRAM_THREADS * sizeof(uint32_t);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, TYPE_u32, PROGRAM_THREADS);
  Buffer *a = add_buffer(trial, "a", ROLE_INPUT, TYPE_u32, PROGRAM_THREADS);
  uint32_t words[PROGRAM_THREADS];
  unsigned chosen = random_below(&trial->random, PROGRAM_THREADS);
  for (unsigned t = 0; t < PROGRAM_THREADS; t++) {
    uint32_t random = random_bits(&trial->random);
    words[t] = (random & ~1U) | low_bit(trial->index, t == chosen, random);
    set_bits(a, t, words[t]);
  }
  for (unsigned t = 0; t < PROGRAM_THREADS; t++) expect_bits(d, t, ((const Program *)program)->expected(words, t));
}

uint32_t sum_of_words(const uint32_t *a, unsigned first, unsigned count) {
  uint32_t sum = 0;
  for (unsigned i = first; i < first + count; i++) sum += a[i];
  return sum;
}

uint32_t count_odd_words(const uint32_t *a, unsigned first, unsigned count) {
  uint32_t odd = 0;
  for (unsigned i = first; i < first + count; i++) odd += a[i] & 1;
  return odd;
}
