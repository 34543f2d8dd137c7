// Cases whose kernel is a small program, (u32 *d, const u32 *a), run by one block. Each thread computes one word
// from the random words of `a`. A case file lists them as
//
//   #define PROGRAMS(X) X(name, features, instructions, the word of thread t) ...
//   PROGRAMS(DEFINE_PROGRAM)
//   static const Case cases[] = {PROGRAMS(PROGRAM_CASE)};
#pragma once

#include "kernels/program.def"
#include "suite/cases/case.h"

typedef struct {
  uint32_t (*expected)(const uint32_t *a, unsigned t);
} Program;

// Over the trials, the words that are odd are: any, all, none, all but one, and only one.
enum { PROGRAM_TRIALS = 5 };
void prepare_program(Trial *, const void *program);

#define DEFINE_PROGRAM(name, features, instructions, word) \
  static uint32_t expected_##name(const uint32_t *a, unsigned t) { \
    (void)a, (void)t; \
    return word; \
  }
#define PROGRAM_CASE(name, needs, promised, word) \
  {.kernel = #name, .features = needs, .instructions = promised, .prepare = prepare_program, \
   .parameters = &(const Program){expected_##name}, .trials = PROGRAM_TRIALS},

// Of a[first] to a[first + count - 1].
uint32_t sum_of_words(const uint32_t *a, unsigned first, unsigned count);
uint32_t count_odd_words(const uint32_t *a, unsigned first, unsigned count);
