// A GEMM of single bits in 8x8x128 steps, with each size of warp tile.
#include "suite/cases/wmma/product.h"

#include "kernels/b1/gemm.def"

#define STEP_FEATURE_wmma "wmma-sub-byte"
#define STEP_FEATURE_mma "mma-turing"
#define STEP_TEXT_wmma(modifier) PLAIN_MMA_TEXT(8, 8, 128, b1, s32, modifier)
#define STEP_TEXT_mma(modifier) MMA_TEXT("", 8, 128, row, col, "", s32, b1, b1, s32, modifier)

#define GEMM_CASE(instruction, modifier, rows, columns) \
  {TEXT_OF(GEMM_NAME(instruction, modifier, rows, columns)), \
   STEP_FEATURE_##instruction NEEDS##modifier, \
   STEP_TEXT_##instruction(modifier), \
   MACHINE_b1, \
   prepare_warp_tiled_gemm, \
   &(const WarpTiledGemm){PLAIN_FORM(GEMM_M, GEMM_N, GEMM_K, b1, s32, modifier), rows, columns}, \
   1},

static const Case cases[] = {BIT_GEMMS(GEMM_CASE)};
DEFINE_CASES(b1, gemm, "cuda", cases);
