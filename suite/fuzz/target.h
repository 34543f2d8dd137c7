// What generated kernels may use. With a seed and an index, it decides a kernel entirely.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A kernel is one block of this many threads, so that a word can hold a set of them.
enum { THREADS = 64 };
typedef uint64_t Threads;

#define EACH_THREAD(thread, set) \
  for (unsigned thread = 0; thread < THREADS; thread++) \
    if ((set) >> thread & 1)

// A value for each thread: its bits, zero-extended.
typedef struct {
  uint64_t of[THREADS];
} Values;

typedef struct {
  unsigned wave_size;
  unsigned features; // a bit for each that the generator knows
} Target;

// Takes names from compilers/features/, "amd", and "strict-floats" for a build without fast-math. An unknown name gives
// a bit that no target has.
unsigned feature_bits(const char *space_separated);
enum { UNKNOWN_FEATURE = 1 << 30 };

static inline bool supports(Target target, unsigned features) { return (target.features & features) == features; }
static inline uint64_t whole_wave(Target target) { return UINT64_MAX >> (64 - target.wave_size); }
