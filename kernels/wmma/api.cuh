// A WMMA product through nvcuda::wmma.
#pragma once

#include "wmma/storage.cuh"

#include <mma.h>

namespace wmma = nvcuda::wmma;

// A fragment's element type, and the type that its matrix has in memory.
#define API_TYPES_f16 __half, __half
#define API_TYPES_bf16 __nv_bfloat16, __nv_bfloat16
#define API_TYPES_tf32 wmma::precision::tf32, f32
#define API_TYPES_f32 f32, f32
#define API_TYPES_f64 f64, f64
#define API_TYPES_s8 s8, s8
#define API_TYPES_u8 u8, u8
#define API_TYPES_s32 s32, s32
#define API_TYPES_s4 wmma::experimental::precision::s4, u8
#define API_TYPES_u4 wmma::experimental::precision::u4, u8
#define API_TYPES_b1 wmma::experimental::precision::b1, u8
#define ELEMENT_TYPE(type) WC_SECOND_OF(~, API_TYPES_##type)
#define MEMORY_TYPE(type) WC_SECOND_OF(API_TYPES_##type, ~)

#define A_FRAGMENT(m, n, k, type, layout) wmma::fragment<wmma::matrix_a, m, n, k, ELEMENT_TYPE(type), wmma::layout##_major>
#define B_FRAGMENT(m, n, k, type, layout) wmma::fragment<wmma::matrix_b, m, n, k, ELEMENT_TYPE(type), wmma::layout##_major>
#define ACCUMULATOR(m, n, k, type) wmma::fragment<wmma::accumulator, m, n, k, ELEMENT_TYPE(type)>

#define API_MMA(d, a, b, c) wmma::mma_sync(d, a, b, c)
#define API_MMA_satfinite(d, a, b, c) wmma::mma_sync(d, a, b, c, true)
#define API_MMA_xor(d, a, b, c) wmma::bmma_sync(d, a, b, c, wmma::experimental::bmmaBitOpXOR)
#define API_MMA_and(d, a, b, c) wmma::bmma_sync(d, a, b, c, wmma::experimental::bmmaBitOpAND)

#define API_PRODUCT(m, n, k, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage) \
  A_FRAGMENT(m, n, k, input, of_a) a_fragment; \
  B_FRAGMENT(m, n, k, input, of_b) b_fragment; \
  ACCUMULATOR(m, n, k, c_type) c_fragment; \
  ACCUMULATOR(m, n, k, d_type) d_fragment; \
  wmma::load_matrix_sync(a_fragment, (const MEMORY_TYPE(input) *)a_tile, a_stride); \
  wmma::load_matrix_sync(b_fragment, (const MEMORY_TYPE(input) *)b_tile, b_stride); \
  wmma::load_matrix_sync(c_fragment, (const MEMORY_TYPE(c_type) *)c_tile, c_stride, wmma::mem_##of_c##_major); \
  API_MMA##modifier(d_fragment, a_fragment, b_fragment, c_fragment); \
  wmma::store_matrix_sync((MEMORY_TYPE(d_type) *)d_tile, d_fragment, d_stride, wmma::mem_##of_d##_major)
