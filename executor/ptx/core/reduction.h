// The operations that combine two values in atom, red and redux, and in the asynchronous reductions.
#pragma once

#include "executor/ptx/decode.h"

typedef enum {
  REDUCE_ADD,
  REDUCE_MIN,
  REDUCE_MAX,
  REDUCE_AND,
  REDUCE_OR,
  REDUCE_XOR,
  REDUCE_INC,
  REDUCE_DEC,
  REDUCE_EXCHANGE,
} Reduction;

// For require_choice(), in the same order.
#define REDUCTION_NAMES "add|min|max|and|or|xor|inc|dec|exch"

// The new value, for a type of up to 64 bits. Floating-point types take only add, min and max.
// An addition `in_global` memory flushes subnormal .f32 operands and sums, and leaves an .f64 NaN signalling.
uint64_t reduce_pair(Reduction, PtxType, uint64_t old, uint64_t operand, bool in_global);
