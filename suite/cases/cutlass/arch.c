#include "kernels/cutlass/arch.def"
#include "suite/cases/matrix_product.h"
#include "suite/cases/simt/multiply_add.h"

#define COMBINE_MultiplyAdd COMBINE_multiply
#define COMBINE_XorPopc COMBINE_xor

#define PRODUCT(Factor, Sum, rows, columns, depth, a_layout, b_layout, operator) \
  {.m = rows, .n = columns, .k = depth, \
   .a = {.type = TYPE_##Factor, .layout = LAYOUT_##a_layout}, \
   .b = {.type = TYPE_##Factor, .layout = LAYOUT_##b_layout}, \
   .c.type = TYPE_##Sum, .d.type = TYPE_##Sum, \
   .combine = COMBINE_##operator, .accumulation = ACCUMULATE_TENSOR}

// Newer GPUs do b1 and s4 steps on their integer tensor cores.
#define MACHINE_f16 "HMMA"
#define MACHINE_s8 "IMMA"
#define MACHINE_u8 "IMMA"
#define MACHINE_s4 "IMMA"
#define MACHINE_b1 "BMMA|IMMA"

#define FEATURE_f16 "cutlass-wmma-f16"
#define FEATURE_s8 "cutlass-wmma-int8"
#define FEATURE_u8 "cutlass-wmma-int8"
#define FEATURE_s4 "cutlass-wmma-subbyte"
#define FEATURE_b1 "cutlass-wmma-subbyte"

#define WMMA_CASE(Factor, Sum, m, n, k, a_layout, b_layout, operator) \
  {.kernel = "wmma_" #Factor "_" #Sum "_" #m "x" #n "x" #k "_" #a_layout "_" #b_layout, \
   .features = FEATURE_##Factor, \
   .instructions = "wmma.mma.m" #m "n" #n "k" #k, \
   .machine_instructions = MACHINE_##Factor, \
   .prepare = prepare_matrix_product, \
   .parameters = &(const MatrixProduct)PRODUCT(Factor, Sum, m, n, k, a_layout, b_layout, operator), \
   .trials = PRODUCT_TRIALS(TYPE_##Sum)},

#define B1_CASE(name, prepare_trial, ...) \
  {.kernel = name, \
   .features = FEATURE_b1, \
   .instructions = "wmma.mma.m8n8k128.xor.popc|mma.m8n8k128.xor.popc", \
   .machine_instructions = MACHINE_b1, \
   .prepare = prepare_trial, \
   .parameters = __VA_ARGS__, \
   .trials = INTEGER_PRODUCT_TRIALS},

static const MatrixProduct b1_step = PRODUCT(b1, s32, 8, 8, 128, row, col, XorPopc);
static const MatrixProduct b1_gemm = PRODUCT(b1, s32, 128, 128, 512, row, col, XorPopc);

static void prepare_b1_gemm(Trial *trial, const void *grid) {
  trial->grid = *(const Dim3 *)grid;
  prepare_matrix_product(trial, &b1_gemm);
}

#define B1_STEP_CASE B1_CASE("b1_mma_8x8x128_xor", prepare_matrix_product, &b1_step)
#define B1_GEMM_CASE(rows, columns) \
  B1_CASE("b1_gemm_128x128x512_warp_" #rows "x" #columns, prepare_b1_gemm, &(const Dim3){128 / columns, 128 / rows, 1})

static const Case cases[] = {
    B1_STEP_CASE                       //
        CUTLASS_B1_GEMMS(B1_GEMM_CASE) //
    CUTLASS_WMMAS(WMMA_CASE)           //
    MULTIPLY_ADDS(MULTIPLY_ADD_CASES)  //
};
DEFINE_CASES(cutlass, arch, "cutlass cutlass-version-macros", cases);

static const Case without_macros[] = {B1_STEP_CASE};
DEFINE_CASES(cutlass, no_version_macros, "cutlass", without_macros);
