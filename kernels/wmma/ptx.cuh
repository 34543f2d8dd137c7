// A WMMA product in inline PTX.
#pragma once

#include "mma/inline_ptx.cuh"
#include "wmma/storage.cuh"

// The registers of A or B, by type and by m or n.
#define INPUT_COUNTS_f16 8, 8, 8
#define INPUT_COUNTS_bf16 2, 4, 8
#define INPUT_COUNTS_tf32 ~, 4, ~
#define INPUT_COUNTS_f64 1, ~, ~
#define INPUT_COUNTS_s8 1, 2, 4
#define INPUT_COUNTS_u8 1, 2, 4
#define INPUT_COUNTS_s4 1, ~, ~
#define INPUT_COUNTS_u4 1, ~, ~
#define INPUT_COUNTS_b1 1, ~, ~
#define COUNT_FOR_8(counts) FIRST_OF_THREE(counts)
#define COUNT_FOR_16(counts) SECOND_OF_THREE(counts)
#define COUNT_FOR_32(counts) THIRD_OF_THREE(counts)
#define INPUT_COUNT(type, extent) COUNT_FOR_##extent(INPUT_COUNTS_##type)

// The registers of C or D, by type and by k.
#define ACCUMULATOR_COUNT_f16_16 4
#define ACCUMULATOR_COUNT_f32_16 8
#define ACCUMULATOR_COUNT_f32_8 8
#define ACCUMULATOR_COUNT_f64_4 2
#define ACCUMULATOR_COUNT_s32_16 8
#define ACCUMULATOR_COUNT_s32_32 2
#define ACCUMULATOR_COUNT_s32_128 2

// The bindings of a tile's address and stride, and the stride's text, given the numbers from the address's on.
#define TILE_global(x) "l"(__cvta_generic_to_global(x##_tile)), "n"(x##_stride)
#define TILE_generic(x) "l"(x##_tile), "r"(x##_stride)
#define TILE_shared(x) "r"((u32)__cvta_generic_to_shared(x##_tile)), "r"(x##_stride)
#define TILE_cta(x) "l"(__cvta_generic_to_shared(x##_tile))
#define STRIDE_TEXT_global(address, stride, ...) ", %" #stride
#define STRIDE_TEXT_generic STRIDE_TEXT_global
#define STRIDE_TEXT_shared STRIDE_TEXT_global
#define STRIDE_TEXT_cta NO_TAIL

#define PTX_LOAD(x, layout, m, n, k, storage, type, count) \
  REGISTER_TYPE(type) x##_fragment[count]; \
  asm volatile(WMMA_TRANSFER_TEXT("load." #x, layout, m, n, k, STORAGE_TEXT_##storage, type) " " \
               VECTOR(count, NUMBERS) ", [" OPERAND(AFTER(count, NUMBERS)) "]" \
               CALL(STRIDE_TEXT_##storage, AFTER(count, NUMBERS)) ";" \
               : BIND(count, "=" CONSTRAINT(type), x##_fragment) \
               : TILE_##storage(x) \
               : "memory")

#define PTX_STORE(layout, m, n, k, storage, type, count) \
  asm volatile(WMMA_TRANSFER_TEXT("store.d", layout, m, n, k, STORAGE_TEXT_##storage, type) \
               " [" OPERAND(AFTER(count, NUMBERS)) "], " VECTOR(count, NUMBERS) \
               CALL(STRIDE_TEXT_##storage, AFTER(count, NUMBERS)) ";" \
               : \
               : BIND(count, CONSTRAINT(type), d_fragment), TILE_##storage(d) \
               : "memory")

#define PTX_PRODUCT(m, n, k, input, d_type, c_type, modifier, of_a, of_b, of_c, of_d, storage) \
  PTX_LOAD(a, of_a, m, n, k, storage, input, INPUT_COUNT(input, m)); \
  PTX_LOAD(b, of_b, m, n, k, storage, input, INPUT_COUNT(input, n)); \
  PTX_LOAD(c, of_c, m, n, k, storage, c_type, ACCUMULATOR_COUNT_##c_type##_##k); \
  REGISTER_TYPE(d_type) d_fragment[ACCUMULATOR_COUNT_##d_type##_##k]; \
  MULTIPLY_ASM(WMMA_MMA_TEXT(m, n, k, input, d_type, c_type, modifier, of_a, of_b), d_type, input, c_type, \
               (ACCUMULATOR_COUNT_##d_type##_##k, INPUT_COUNT(input, m), INPUT_COUNT(input, n), \
                ACCUMULATOR_COUNT_##c_type##_##k), \
               d_fragment, a_fragment, b_fragment, c_fragment, NO_TAIL, ()); \
  PTX_STORE(of_d, m, n, k, storage, d_type, ACCUMULATOR_COUNT_##d_type##_##k)
