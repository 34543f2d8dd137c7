// The cases of the forms in kernels/wmma/forms.def, for any spelling. The matrices are ordinary ones in memory, so
// nothing here depends on how a GPU lays out its fragments.
#pragma once

#include "kernels/wmma/forms.def"
#include "suite/cases/mma/tensor_form.h"

typedef enum { STORAGE_global, STORAGE_generic, STORAGE_shared, STORAGE_cta } Storage;

typedef struct {
  TensorForm form;
  Storage storage;
} WmmaForm;

void prepare_wmma(Trial *, const void *wmma_form);

// These take a TensorForm. The operand that is filled has a single element.
void prepare_fill_a(Trial *, const void *);
void prepare_fill_b(Trial *, const void *);
void prepare_fill_c(Trial *, const void *);

typedef struct {
  TensorForm form; // of the whole product
  unsigned warp_m, warp_n;
} WarpTiledGemm;

void prepare_warp_tiled_gemm(Trial *, const void *);

// With A and the accumulators row-major and B column-major, as in the fills and the GEMMs.
#define PLAIN_FORM(m, n, k, input, accumulator, modifier) \
  TENSOR_FORM(m, n, k, input, input, accumulator, accumulator, modifier, LAYOUT_row, LAYOUT_col, LAYOUT_row, LAYOUT_row)
#define PLAIN_MMA_TEXT(m, n, k, input, accumulator, modifier) \
  WMMA_MMA_TEXT(m, n, k, input, accumulator, accumulator, modifier, row, col)

#define WMMA_FEATURE_f16 "wmma-f16"
#define WMMA_FEATURE_bf16 "wmma-ampere"
#define WMMA_FEATURE_tf32 "wmma-ampere"
#define WMMA_FEATURE_f64 "wmma-ampere"
#define WMMA_FEATURE_s8 "wmma-int8"
#define WMMA_FEATURE_u8 "wmma-int8"
#define WMMA_FEATURE_s4 "wmma-sub-byte"
#define WMMA_FEATURE_u4 "wmma-sub-byte"
#define WMMA_FEATURE_b1 "wmma-sub-byte"

// Only inline PTX promises a state space.
#define PROMISED_SPACE_api(storage) ""
#define PROMISED_SPACE_builtin(storage) ""
#define PROMISED_SPACE_ptx(storage) STORAGE_TEXT_##storage
#define SPELLING_NEEDS_api ""
#define SPELLING_NEEDS_builtin " wmma-builtins"
#define SPELLING_NEEDS_ptx ""

#define WMMA_CASE(spelling, prefix, m, n, k, input, d, c, modifier, of_a, of_b, of_c, of_d, storage) \
  {TEXT_OF(WMMA_NAME(prefix, m, n, k, input, d, c, modifier, of_a, of_b, of_c, of_d, storage)), \
   WMMA_FEATURE_##input NEEDS##modifier SPELLING_NEEDS_##spelling, \
   WMMA_TRANSFER_TEXT("load.a", of_a, m, n, k, PROMISED_SPACE_##spelling(storage), input) " " \
   WMMA_TRANSFER_TEXT("load.b", of_b, m, n, k, PROMISED_SPACE_##spelling(storage), input) " " \
   WMMA_TRANSFER_TEXT("load.c", of_c, m, n, k, PROMISED_SPACE_##spelling(storage), c) " " \
   WMMA_MMA_TEXT(m, n, k, input, d, c, modifier, of_a, of_b) " " \
   WMMA_TRANSFER_TEXT("store.d", of_d, m, n, k, PROMISED_SPACE_##spelling(storage), d), \
   MACHINE_##input, \
   prepare_wmma, \
   &(const WmmaForm){TENSOR_FORM(m, n, k, input, input, c, d, modifier, LAYOUT_##of_a, LAYOUT_##of_b, LAYOUT_##of_c, \
                                 LAYOUT_##of_d), \
                     STORAGE_##storage}, \
   PRODUCT_TRIALS(TYPE_##d)},

// A filled operand is a single draw, so these repeat the exact trial.
#define FILL_CASE(name, what, m, n, k, input, accumulator, modifier) \
  {TEXT_OF(name), \
   WMMA_FEATURE_##input NEEDS##modifier, \
   PLAIN_MMA_TEXT(m, n, k, input, accumulator, modifier), \
   MACHINE_##input, \
   prepare_##what, \
   &(const TensorForm)PLAIN_FORM(m, n, k, input, accumulator, modifier), \
   TYPE_##input == TYPE_b1 ? 8 : 3},
