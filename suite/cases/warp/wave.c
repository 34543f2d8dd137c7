// AMD's cross-lane operations and atomics. kernels/warp/wave.def gives each thread's word in terms of what is here.
#include "kernels/warp/wave.def"
#include "suite/cases/program.h"

#define LANE (t % 64)
#define FROM(lane) a[t - LANE + (lane)]

static uint64_t odd_lanes(const uint32_t *a, unsigned t) {
  uint64_t lanes = 0;
  for (unsigned lane = 0; lane < 64; lane++) lanes |= (uint64_t)(FROM(lane) & 1) << lane;
  return lanes;
}

static uint32_t word_sum(uint32_t x, uint32_t y) { return x + y; }
static uint32_t word_and(uint32_t x, uint32_t y) { return x & y; }
static uint32_t word_or(uint32_t x, uint32_t y) { return x | y; }
static uint32_t word_xor(uint32_t x, uint32_t y) { return x ^ y; }
static uint32_t unsigned_min(uint32_t x, uint32_t y) { return x < y ? x : y; }
static uint32_t unsigned_max(uint32_t x, uint32_t y) { return x > y ? x : y; }
static uint32_t signed_min(uint32_t x, uint32_t y) { return (int32_t)x < (int32_t)y ? x : y; }
static uint32_t signed_max(uint32_t x, uint32_t y) { return (int32_t)x > (int32_t)y ? x : y; }

TERMS(static)

static uint32_t fold_words(const uint32_t *a, uint32_t (*fold)(uint32_t, uint32_t), unsigned (*term)(unsigned)) {
  uint32_t result = term(a[0]);
  for (unsigned t = 1; t < PROGRAM_THREADS; t++) result = fold(result, term(a[t]));
  return result;
}

#define WAVE_WORD(name, instructions, statements, word) DEFINE_PROGRAM(name, NULL, instructions, word)
#define WAVE_CASE(name, instructions, statements, word) PROGRAM_CASE(name, NULL, instructions, word)
WAVE_PROGRAMS(WAVE_WORD)
static const Case cases[] = {WAVE_PROGRAMS(WAVE_CASE)};
DEFINE_CASES(warp, wave, "cdna", cases);
