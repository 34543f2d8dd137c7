// Seeded inputs. Cases cross edge patterns systematically, then add random values.
//
// C leaves open the order in which arguments and operands are evaluated, so draw at most one random value in
// an expression: otherwise the files under expected/ would depend on the host compiler.
#pragma once

#include "suite/reference/number.h"

typedef struct {
  uint64_t state;
} Random;

uint64_t random_bits(Random *);
uint64_t random_below(Random *, uint64_t limit);
int64_t random_between(Random *, int64_t lowest, int64_t highest);

// A normal number with a random sign and a full random fraction, between 2^lowest and 2^(highest + 1).
uint64_t random_float(Random *, Type, int lowest_exponent, int highest_exponent);

// Zeros, ones, the extremes and their neighbours; for floats also subnormals, infinities and NaN.
size_t edge_count(Type);
uint64_t edge_bits(Type, size_t index);

// An edge one time in four; otherwise any bit pattern of the type.
uint64_t random_or_edge(Random *, Type);
