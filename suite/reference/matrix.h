// One element of a matrix product: d = c + a[0]·b[0] + ... + a[k-1]·b[k-1]. Integer results are exact. A
// floating-point result is the true sum, with a bound on how far the stated way of accumulating can stray from it.
#pragma once

#include "suite/reference/number.h"

// What takes the place of a·b. On single bits, AND is multiplication.
typedef enum { COMBINE_multiply, COMBINE_and = COMBINE_multiply, COMBINE_xor } Combine;

typedef enum {
  ACCUMULATE_ROUNDED,    // any order, fused or not, each step rounded to nearest in the type of d
  ACCUMULATE_FUSED,      // f64 fused multiply-adds in any order, each with the stated rounding
  ACCUMULATE_TENSOR,     // blocks of 4 or more products, whose terms are truncated to 24 or more bits
  ACCUMULATE_TENSOR_FP8, // the same, but to 14 or more bits
} Accumulation;

uint64_t integer_dot_product(Type d, Combine, bool saturate, const double *a, const double *b, size_t k, double c);

typedef struct {
  Type a, b, c, d;
  Accumulation accumulation;
  Rounding rounding; // of ACCUMULATE_FUSED
} DotFormat;

typedef struct {
  double value;
  double bound; // includes the rounding of `value` to the type of d; infinite where the order decides on overflow
} Estimate;

Estimate float_dot_product(const DotFormat *, const double *a, const double *b, size_t k, double c);

// No step rounds if the terms are multiples of one power of two, and their magnitudes add up to this many bits.
int exact_sum_bits(const DotFormat *);
