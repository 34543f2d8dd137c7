// Products in which fill_fragment() makes one of the three operands, from the only element of its buffer.
#pragma once

#include "wmma/api.cuh"

#define FILL(x, type) wmma::fill_fragment(x##_fragment, *(const MEMORY_TYPE(type) *)x)
#define LOAD(x, type, ...) wmma::load_matrix_sync(x##_fragment, (const MEMORY_TYPE(type) *)x, __VA_ARGS__)

#define DECLARE_FRAGMENTS(m, n, k, input, accumulator) \
  A_FRAGMENT(m, n, k, input, row) a_fragment; \
  B_FRAGMENT(m, n, k, input, col) b_fragment; \
  ACCUMULATOR(m, n, k, accumulator) c_fragment

#define OPERANDS_fill_a(n, k, input, accumulator) \
  FILL(a, input); \
  LOAD(b, input, k); \
  LOAD(c, accumulator, n, wmma::mem_row_major)
#define OPERANDS_fill_b(n, k, input, accumulator) \
  LOAD(a, input, k); \
  FILL(b, input); \
  LOAD(c, accumulator, n, wmma::mem_row_major)
#define OPERANDS_fill_c(n, k, input, accumulator) \
  LOAD(a, input, k); \
  LOAD(b, input, k); \
  FILL(c, accumulator)

#define FILL_KERNEL(name, what, m, n, k, input, accumulator, modifier) \
  KERNEL(name, (const void *a, const void *b, const void *c, MEMORY_TYPE(accumulator) *d), \
         DECLARE_FRAGMENTS(m, n, k, input, accumulator); \
         OPERANDS_##what(n, k, input, accumulator); \
         API_MMA##modifier(c_fragment, a_fragment, b_fragment, c_fragment); \
         wmma::store_matrix_sync(d, c_fragment, n, wmma::mem_row_major))
