#include "kernels/simt/gemm.def"
#include "suite/cases/case.h"
#include "suite/cases/matrix_product.h"
#include "suite/reference/ordered_sum.h"

enum { ORDERED_TRIAL = FLOAT_PRODUCT_TRIALS, LONGEST_K = 64 };

typedef struct {
  MatrixProduct product;
  unsigned tile;
} TiledGemm;

// With exact products, the kernel's own order of summing defines every bit, unless fast-math may change that order.
static void expect_ordered_sums(Trial *trial, const MatrixProduct *product) {
  Buffer *a = &trial->buffers[1], *b = a + 1, *c = a + 2, *d = a + 3;
  for (Buffer *factor = a; factor <= b; factor++)
    for (size_t i = 0; i < factor->count; i++) set_value(factor, i, shortened(d->type, get_value(factor, i)));
  size_t a_stride = product->a.layout == LAYOUT_row ? product->k : product->m;
  size_t b_stride = product->b.layout == LAYOUT_row ? product->n : product->k;
  for (size_t index = 0; index < d->count; index++) {
    double row[LONGEST_K], column[LONGEST_K];
    for (size_t i = 0; i < product->k; i++) {
      row[i] = get_value(a, element_index(product->a.layout, a_stride, index / product->n, i));
      column[i] = get_value(b, element_index(product->b.layout, b_stride, i, index % product->n));
    }
    expect_near(d, index, ordered_dot_product(d->type, row, column, product->k, get_value(c, index)), 0);
  }
}

// Several tiles in each direction, and then part of one. Each trial has sizes of its own.
static void prepare_gemm(Trial *trial, const void *parameters) {
  const TiledGemm *gemm = parameters;
  MatrixProduct product = gemm->product;
  product.m = 2 * gemm->tile + 1 + trial->index;
  product.n = 2 * gemm->tile - 1 - trial->index;
  product.k = 2 * gemm->tile + 3 + trial->index;
  trial->block = (Dim3){gemm->tile, gemm->tile, 1};
  trial->grid = (Dim3){2, 3, 1};

  // The numbering crosses 2^31 in the second tile, so a guard that compares with a sign, or too few bits, goes wrong.
  const size_t first = INT32_MAX - gemm->tile, distances[] = {0, product.m, product.n, product.k};
  Buffer *bounds = add_buffer(trial, "bounds", ROLE_VALUE, TYPE_u32, COUNT_OF(distances));
  for (size_t i = 0; i < bounds->count; i++) set_bits(bounds, i, first + distances[i]);
  prepare_matrix_product(trial, &product);
  if (trial->index == ORDERED_TRIAL && !trial->conditions.fast_math) expect_ordered_sums(trial, &product);
}

#define GEMM_CASE(Factor, Sum, a_layout, b_layout, tile) \
  {.kernel = #Factor "_" #a_layout "_" #b_layout "_tile" #tile, \
   .prepare = prepare_gemm, \
   .parameters = &(const TiledGemm){{.a = {.type = TYPE_##Factor, .layout = LAYOUT_##a_layout}, \
                                     .b = {.type = TYPE_##Factor, .layout = LAYOUT_##b_layout}, \
                                     .c.type = TYPE_##Sum, \
                                     .d.type = TYPE_##Sum}, \
                                    tile}, \
   .trials = PRODUCT_TRIALS(TYPE_##Sum) + (TYPE_##Sum != TYPE_s32)},

static const Case cases[] = {SIMT_GEMMS(GEMM_CASE)};
DEFINE_CASES(simt, gemm, NULL, cases);
