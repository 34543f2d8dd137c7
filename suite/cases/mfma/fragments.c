#include "suite/cases/mfma/fragments.h"

size_t factor_index(const MfmaShape *shape, size_t line, size_t k) {
  size_t lines = shape->side * shape->blocks, items = shape->depth * lines / CDNA_LANES;
  return (k / items * lines + line) * items + k % items;
}

// A lane holds runs of rows of one column: four at a time, or for f64, one.
size_t sum_index(const MfmaShape *shape, size_t row, size_t column) {
  size_t side = shape->side, block = row / side, i = row % side, j = column % side;
  if (block != column / side) return NOT_STORED;
  size_t run = shape->sum == TYPE_f64 ? 1 : 4, runs_abreast = CDNA_LANES / side;
  size_t blocks_abreast = side == 4 ? CDNA_LANES * run / (side * side) : 1;
  size_t item = block * (side * side / CDNA_LANES) + i / (run * runs_abreast) * run + i % run;
  size_t lane = (i / run % runs_abreast * blocks_abreast + block % blocks_abreast) * side + j;
  return lane * (side * side * shape->blocks / CDNA_LANES) + item;
}

MatrixProduct mfma_product(const MfmaShape *shape) {
  size_t lines = shape->side * shape->blocks, factors = lines * shape->depth, sums = lines * shape->side;
  // AMD calls its f32 and f64 products fused multiply-adds, and says nothing of how narrower ones are summed.
  bool narrow = shape->a != shape->sum && is_float(shape->sum);
  return (MatrixProduct){.m = lines,
                         .n = lines,
                         .k = shape->depth,
                         .a.type = shape->a,
                         .b.type = shape->b,
                         .c.type = shape->sum,
                         .d.type = shape->sum,
                         .least_counts = {factors, factors, sums, sums},
                         .accumulation = narrow ? ACCUMULATE_TENSOR : ACCUMULATE_ROUNDED};
}

void prepare_amd_product(Trial *trial, unsigned threads, const MatrixProduct *product) {
  trial->block = (Dim3){threads, 1, 1};
  prepare_matrix_product(trial, product);
  trial->modelled = false;
}
