#include "suite/cases/mfma/fragments.h"

typedef struct {
  MatrixProduct product;
  unsigned rows, columns, depth, waves;
} TiledGemm;

enum { TRIAL_LEAST_SIZES = FLOAT_PRODUCT_TRIALS, TRIAL_ZEROS, TRIAL_NO_DEPTH, GEMM_TRIALS };

// Nothing then hides what the accumulators held at first.
static void clear_a_and_c(Trial *trial) {
  Buffer *matrices = &trial->buffers[1];
  for (size_t i = 0; i < matrices[MATRIX_a].count; i++) set_bits(&matrices[MATRIX_a], i, 0);
  for (size_t i = 0; i < matrices[MATRIX_c].count; i++) {
    set_bits(&matrices[MATRIX_c], i, 0);
    expect_near(&matrices[MATRIX_d], i, 0, 0);
  }
}

// A whole tile in each direction, and then part of one, which is wide in one trial and narrow in the next.
static void prepare_gemm(Trial *trial, const void *parameters) {
  const TiledGemm *gemm = parameters;
  MatrixProduct product = gemm->product;
  bool no_depth = trial->index == TRIAL_NO_DEPTH; // the compiler gives k = 0 a path of its own
  product.m = trial->index == 0 || no_depth ? 2 * gemm->rows - 1 : gemm->rows + trial->index;
  product.n = trial->index == 1 || no_depth ? 2 * gemm->columns - 1 : gemm->columns + 1 + trial->index;
  product.k = no_depth ? 1 : (trial->index == 0 ? 2 : 1) * gemm->depth + 1 + trial->index;
  trial->grid = (Dim3){2, 2, 1};
  if (trial->index == TRIAL_LEAST_SIZES || trial->index == TRIAL_ZEROS) {
    product.m = trial->index == TRIAL_ZEROS ? gemm->rows : 1;
    product.n = trial->index == TRIAL_ZEROS ? gemm->columns : 1;
    product.k = 1;
    trial->grid = (Dim3){1, 1, 1};
  }
  product.accumulation = product.a.type == TYPE_f16 ? ACCUMULATE_TENSOR : ACCUMULATE_ROUNDED;

  Buffer *sizes = add_buffer(trial, "size", ROLE_VALUE, TYPE_u32, 3);
  set_bits(sizes, 0, product.m);
  set_bits(sizes, 1, product.n);
  set_bits(sizes, 2, no_depth ? 0 : product.k);
  prepare_amd_product(trial, gemm->waves * CDNA_LANES, &product);
  if (trial->index >= TRIAL_ZEROS) clear_a_and_c(trial);
}

static void prepare_single_tile(Trial *trial, const void *parameters) {
  (void)parameters;
  MatrixProduct product = {.m = 16,
                           .n = 16,
                           .k = 4,
                           .a.type = TYPE_f64,
                           .b = {.type = TYPE_f64, .layout = LAYOUT_col},
                           .d.type = TYPE_f64,
                           .addend = ADDEND_NONE};
  prepare_amd_product(trial, CDNA_LANES, &product);
}

#define LAYOUT_mk LAYOUT_row
#define LAYOUT_km LAYOUT_col
#define LAYOUT_kn LAYOUT_row
#define LAYOUT_nk LAYOUT_col

#define CORE_f64 "v_mfma_f64_16x16x4f64|v_mfma_f64_16x16x4_f64"
#define CORE_f32 "v_mfma_f32_16x16x4f32|v_mfma_f32_16x16x4_f32"
#define CORE_f16 "v_mfma_f32_16x16x16f16|v_mfma_f32_16x16x16_f16"

#define GEMM(T, Sum, needs, a_layout, b_layout, rows, columns, depth, down, across) \
  {.kernel = #T "_" #a_layout "_" #b_layout "_" #rows "x" #columns "x" #depth, \
   .features = needs, \
   .instructions = CORE_##T, \
   .prepare = prepare_gemm, \
   .parameters = &(const TiledGemm){{.a = {.type = TYPE_##T, .layout = LAYOUT_##a_layout}, \
                                     .b = {.type = TYPE_##T, .layout = LAYOUT_##b_layout}, \
                                     .c.type = TYPE_##Sum, \
                                     .d.type = TYPE_##Sum}, \
                                    rows, columns, depth, down * across}, \
   .trials = GEMM_TRIALS},

static const Case cases[] = {
#include "kernels/mfma/gemm.def"
    {.kernel = "behind_has_builtin", .prepare = prepare_single_tile, .trials = FLOAT_PRODUCT_TRIALS},
};
DEFINE_CASES(mfma, gemm, "cdna", cases);
