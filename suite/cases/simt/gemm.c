#include "kernels/simt/gemm.def"
#include "suite/cases/case.h"
#include "suite/cases/matrix_product.h"

typedef struct {
  MatrixProduct product;
  unsigned tile;
} TiledGemm;

// Several tiles in each direction, and then part of one. Each trial has sizes of its own.
static void prepare_gemm(Trial *trial, const void *parameters) {
  const TiledGemm *gemm = parameters;
  MatrixProduct product = gemm->product;
  product.m = 2 * gemm->tile + 1 + trial->index;
  product.n = 2 * gemm->tile - 1 - trial->index;
  product.k = 2 * gemm->tile + 3 + trial->index;
  trial->block = (Dim3){gemm->tile, gemm->tile, 1};
  trial->grid = (Dim3){2, 3, 1};

  Buffer *sizes = add_buffer(trial, "size", ROLE_VALUE, TYPE_u32, 3);
  set_bits(sizes, 0, product.m);
  set_bits(sizes, 1, product.n);
  set_bits(sizes, 2, product.k);
  prepare_matrix_product(trial, &product);
}

#define GEMM_CASE(Factor, Sum, a_layout, b_layout, tile) \
  {.kernel = #Factor "_" #a_layout "_" #b_layout "_tile" #tile, \
   .prepare = prepare_gemm, \
   .parameters = &(const TiledGemm){{.a = {.type = TYPE_##Factor, .layout = LAYOUT_##a_layout}, \
                                     .b = {.type = TYPE_##Factor, .layout = LAYOUT_##b_layout}, \
                                     .c.type = TYPE_##Sum, \
                                     .d.type = TYPE_##Sum}, \
                                    tile}, \
   .trials = PRODUCT_TRIALS(TYPE_##Sum)},

static const Case cases[] = {SIMT_GEMMS(GEMM_CASE)};
DEFINE_CASES(simt, gemm, NULL, cases);
