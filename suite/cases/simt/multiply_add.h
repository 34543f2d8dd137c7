// The trials of d = a·b + c on real and complex numbers, whose two parts lie side by side in a buffer.
#pragma once

#include "kernels/simt/multiply_add.def"
#include "suite/cases/case.h"

enum { PARTS_real = 1, PARTS_complex = 2 };
enum {
  MULTIPLY_ADD_EXACT,
  MULTIPLY_ADD_EDGES,
  MULTIPLY_ADD_BOUNDED,
  MULTIPLY_ADD_ONE_ROUNDING, // exact products, of which one counts in each part: only the sum rounds
  MULTIPLY_ADD_TRIALS,
};

typedef struct {
  size_t a_parts, b_parts, d_parts;
  Type factor, sum;
  bool aliased;
} MultiplyAdd;

void prepare_multiply_add(Trial *, const void *multiply_add);

#define MULTIPLY_ADD_CASE(name, ...) \
  {.kernel = name, \
   .prepare = prepare_multiply_add, \
   .parameters = &(const MultiplyAdd){__VA_ARGS__}, \
   .trials = MULTIPLY_ADD_TRIALS},

#define MULTIPLY_ADD_CASES(name, a, b, d, Factor, Sum) \
  MULTIPLY_ADD_CASE(#name "_apart", PARTS_##a, PARTS_##b, PARTS_##d, TYPE_##Factor, TYPE_##Sum, false) \
  MULTIPLY_ADD_CASE(#name "_aliased", PARTS_##a, PARTS_##b, PARTS_##d, TYPE_##Factor, TYPE_##Sum, true)
