#include "suite/cases/wmma/product.h"

static void pad(MatrixFormat *format, Storage storage, Matrix matrix, size_t rows, size_t columns) {
  size_t bits = type_info[format->type].bits, line = (format->layout == LAYOUT_row ? columns : rows) * bits;
  format->stride =
      (storage == STORAGE_global ? STRIDE_BITS_global(matrix, line) : STRIDE_BITS_generic(matrix, line)) / bits;
}

void prepare_wmma(Trial *trial, const void *wmma_form) {
  const WmmaForm *wmma = wmma_form;
  MatrixProduct product = tensor_product(&wmma->form);
  if (wmma->storage == STORAGE_shared || wmma->storage == STORAGE_cta) {
    launch_threads(trial, STAGING_THREADS);
  } else {
    pad(&product.a, wmma->storage, MATRIX_a, product.m, product.k);
    pad(&product.b, wmma->storage, MATRIX_b, product.k, product.n);
    pad(&product.c, wmma->storage, MATRIX_c, product.m, product.n);
    pad(&product.d, wmma->storage, MATRIX_d, product.m, product.n);
  }
  prepare_matrix_product(trial, &product);
}

static size_t place_filled(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  (void)trial;
  if (matrix == *(const Matrix *)product->context) return 0;
  if (matrix == MATRIX_b) return column * product->k + row;
  return row * (matrix == MATRIX_a ? product->k : product->n) + column;
}

static void prepare_fill(Trial *trial, const TensorForm *form, Matrix filled) {
  static const Matrix matrices[] = {MATRIX_a, MATRIX_b, MATRIX_c};
  MatrixProduct product = tensor_product(form);
  product.place = place_filled;
  product.context = &matrices[filled];
  product.always_exact = true;
  prepare_matrix_product(trial, &product);
}

void prepare_fill_a(Trial *trial, const void *form) { prepare_fill(trial, form, MATRIX_a); }
void prepare_fill_b(Trial *trial, const void *form) { prepare_fill(trial, form, MATRIX_b); }
void prepare_fill_c(Trial *trial, const void *form) { prepare_fill(trial, form, MATRIX_c); }

void prepare_warp_tiled_gemm(Trial *trial, const void *parameters) {
  const WarpTiledGemm *gemm = parameters;
  MatrixProduct product = tensor_product(&gemm->form);
  trial->grid = (Dim3){product.n / gemm->warp_n, product.m / gemm->warp_m, 1};
  prepare_matrix_product(trial, &product);
}
