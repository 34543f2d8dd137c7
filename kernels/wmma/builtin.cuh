// A WMMA product through clang's builtins, whose names follow a different scheme for each input type.
#pragma once

#include "wmma/storage.cuh"

// Given the shape and the accumulators' types: how to load A, B and C, to multiply, and to store D.
#define BUILTINS_f16(shape, d, c, modifier) \
  __hmma_##shape##_ld_a, __hmma_##shape##_ld_b, __hmma_##shape##_ld_c_##c, __hmma_##shape##_mma_##d##c, \
      __hmma_##shape##_st_c_##d
#define BUILTINS_bf16(shape, d, c, modifier) \
  __mma_bf16_##shape##_ld_a, __mma_bf16_##shape##_ld_b, __hmma_##shape##_ld_c_f32, __mma_bf16_##shape##_mma_f32, \
      __hmma_##shape##_st_c_f32
#define BUILTINS_tf32(shape, d, c, modifier) \
  __mma_tf32_##shape##_ld_a, __mma_tf32_##shape##_ld_b, __mma_tf32_##shape##_ld_c, __mma_tf32_##shape##_mma_f32, \
      __mma_##shape##_st_c_f32
#define BUILTINS_f64(shape, d, c, modifier) \
  __dmma_##shape##_ld_a, __dmma_##shape##_ld_b, __dmma_##shape##_ld_c, __dmma_##shape##_mma_f64, \
      __dmma_##shape##_st_c_f64
#define INTEGER_BUILTINS(shape, type) \
  __imma_##shape##_ld_a_##type, __imma_##shape##_ld_b_##type, __imma_##shape##_ld_c, __imma_##shape##_mma_##type, \
      __imma_##shape##_st_c_i32
#define BUILTINS_s8(shape, d, c, modifier) INTEGER_BUILTINS(shape, s8)
#define BUILTINS_u8(shape, d, c, modifier) INTEGER_BUILTINS(shape, u8)
#define BUILTINS_s4(shape, d, c, modifier) INTEGER_BUILTINS(shape, s4)
#define BUILTINS_u4(shape, d, c, modifier) INTEGER_BUILTINS(shape, u4)
#define BUILTINS_b1(shape, d, c, modifier) \
  __bmma_##shape##_ld_a_b1, __bmma_##shape##_ld_b_b1, __bmma_##shape##_ld_c, __bmma_##shape##_mma##modifier##_popc_b1, \
      __bmma_##shape##_st_c_i32

// The builtins take everything but f32 and f64 as int.
#define BUILTIN_WORD_f32 ~, f32
#define BUILTIN_WORD_f64 ~, f64
#define BUILTIN_WORD(type) WC_SECOND_OF(BUILTIN_WORD_##type, int, ~)

#define IS_COLUMN_MAJOR_row 0
#define IS_COLUMN_MAJOR_col 1

// The last argument of a multiplication, which those on single bits lack.
#define SATURATION_ARGUMENT , 0
#define SATURATION_ARGUMENT_satfinite , 1
#define SATURATION_ARGUMENT_xor
#define SATURATION_ARGUMENT_and

#define BUILTIN_PRODUCT(M, N, K, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage) \
  BUILTIN_STEPS(BUILTINS_##input(m##M##n##N##k##K, d_type, c_type, modifier), input, d_type, c_type, modifier, of_a, \
                of_b, of_c, of_d)
#define BUILTIN_STEPS(...) CALL_BUILTINS(__VA_ARGS__)
#define CALL_BUILTINS(load_a, load_b, load_c, multiply, store_d, input, d_type, c_type, modifier, of_a, of_b, of_c, \
                      of_d) \
  BUILTIN_WORD(input) a_fragment[8], b_fragment[8]; \
  BUILTIN_WORD(c_type) c_fragment[8]; \
  BUILTIN_WORD(d_type) d_fragment[8]; \
  load_a(a_fragment, (const BUILTIN_WORD(input) *)a_tile, a_stride, IS_COLUMN_MAJOR_##of_a); \
  load_b(b_fragment, (const BUILTIN_WORD(input) *)b_tile, b_stride, IS_COLUMN_MAJOR_##of_b); \
  load_c(c_fragment, (const BUILTIN_WORD(c_type) *)c_tile, c_stride, IS_COLUMN_MAJOR_##of_c); \
  multiply(d_fragment, a_fragment, b_fragment, c_fragment, \
           2 * IS_COLUMN_MAJOR_##of_a + IS_COLUMN_MAJOR_##of_b SATURATION_ARGUMENT##modifier); \
  store_d((BUILTIN_WORD(d_type) *)d_tile, d_fragment, d_stride, IS_COLUMN_MAJOR_##of_d)
