// wgmma, one at a time, on the trials of matrix_product.h. A descriptor is run-time data, so each trial draws its
// own swizzles and offsets. The kernel takes (operands, metadata, a, b, d).
#include "kernels/wgmma/product.def"
#include "suite/cases/wgmma/layout.h"

enum { OPERANDS_BUFFER, METADATA_BUFFER, A_BUFFER, B_BUFFER };
typedef enum { OF_none, OF_a = 1 << MATRIX_a, OF_b = 1 << MATRIX_b, OF_both = OF_a | OF_b } Factors;

typedef struct {
  Type d, a, b;
  size_t n, k;
  bool sparse, a_in_registers, saturates;
  unsigned selector;
  enum { SCALE_zero, SCALE_one, SCALE_variable } scale;
  Factors negated, transposed;
} Form;

// Where one trial puts A and B.
typedef struct {
  const Form *form;
  SharedLayout layouts[2];
} Arrangement;

static size_t place(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  const Arrangement *arrangement = product->context;
  const Form *form = arrangement->form;
  if (matrix == MATRIX_d) return place_accumulator(form->n, row, column);
  if (matrix == MATRIX_b) return place_in_tile(&arrangement->layouts[matrix], form->b, column, row);
  size_t i =
      form->sparse ? sparse_position(&trial->buffers[METADATA_BUFFER], form->a, form->selector, row, column) : column;
  if (i == NOT_STORED) return i;
  return form->a_in_registers ? place_in_registers(form->a, row, i)
                              : place_in_tile(&arrangement->layouts[matrix], form->a, row, i);
}

static double sign(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  (void)trial, (void)row, (void)column;
  return ((const Arrangement *)product->context)->form->negated >> matrix & 1 ? -1 : 1;
}

// Atoms lie side by side along their rows, and then one spare atom parts each eight rows from the next.
static SharedLayout draw_layout(Trial *trial, const Form *form, Matrix matrix) {
  SharedLayout layout = {.swizzle = random_below(&trial->random, SWIZZLE_COUNT),
                         .transposed = form->transposed >> matrix & 1};
  size_t lines = matrix == MATRIX_a ? WGMMA_ROWS : form->n;
  size_t length =
      layout.transposed ? storage_bytes(form->a, lines) : (size_t)A_LINE_BYTES << (matrix == MATRIX_b && form->sparse);
  if (!layout.transposed && layout.swizzle == SWIZZLE_32B && length > A_LINE_BYTES) layout.swizzle = SWIZZLE_64B;
  size_t width = (size_t)CHUNK_BYTES << layout.swizzle, along = ATOM_ROWS * width;
  size_t down = along * ((length + width - 1) / width + random_below(&trial->random, 2));
  bool exchanged = layout.transposed && layout.swizzle == SWIZZLE_NONE;
  layout.leading_offset = exchanged ? down : along;
  layout.stride_offset = exchanged ? along : down;
  if (!layout.transposed && width > length) layout.start = length * random_below(&trial->random, width / length);
  bool is_last = trial->index + 1 == PRODUCT_TRIALS(form->d);
  if (is_last && layout.swizzle) layout.pattern_start = 128 * random_below(&trial->random, (size_t)1 << layout.swizzle);
  return layout;
}

static Accumulation accumulation_of(Type a) {
  return type_info[a].bits == 8 ? ACCUMULATE_TENSOR_FP8 : ACCUMULATE_TENSOR;
}

typedef struct {
  MatrixProduct product; // first, where matrix_product.c looks for it
  Arrangement arrangement;
} Context;

static void prepare_product(Trial *trial, const void *parameters) {
  const Form *form = parameters;
  // A variable scale-d is false in the one trial whose purpose survives that.
  int trial_without_addend = is_float(form->d) ? 1 : 0;
  bool accumulates = form->scale == SCALE_variable ? trial->index != trial_without_addend : form->scale == SCALE_one;
  Arrangement arrangement = {.form = form};
  for (Matrix matrix = MATRIX_a; matrix <= MATRIX_b; matrix++)
    arrangement.layouts[matrix] = draw_layout(trial, form, matrix);

  launch_threads(trial, WARPGROUP_THREADS);
  Buffer *operands = add_buffer(trial, "operands", ROLE_VALUE, TYPE_u32, 2 * TILE_FIELDS + 2);
  add_metadata(trial, form->a == TYPE_tf32);
  prepare_matrix_product(
      trial, &(MatrixProduct){WGMMA_ROWS, form->n, form->k, .a.type = form->a, .b.type = form->b, .d.type = form->d,
                              .addend = accumulates ? ADDEND_IN_PLACE : ADDEND_NONE, .saturate = form->saturates,
                              .accumulation = accumulation_of(form->a), .place = place,
                              .scale = form->negated ? sign : NULL, .context = &arrangement});
  Context *context =
      copy_context(trial, &(Context){*(const MatrixProduct *)trial->context, arrangement}, sizeof(Context));
  context->product.context = &context->arrangement;

  size_t b_start = describe_tile(operands, 0, &arrangement.layouts[MATRIX_a], 0, &trial->buffers[A_BUFFER]);
  trial->dynamic_shared_bytes =
      describe_tile(operands, TILE_FIELDS, &arrangement.layouts[MATRIX_b], b_start, &trial->buffers[B_BUFFER]);
  set_bits(operands, (size_t)2 * TILE_FIELDS, (uint32_t)accumulates << 31);
}

static size_t place_for_gemm(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row,
                             size_t column) {
  (void)trial;
  if (matrix == MATRIX_d) return place_accumulator(product->n, row, column);
  return element_index(matrix == MATRIX_a ? LAYOUT_row : LAYOUT_col, product->k, row, column);
}

static void prepare_gemm(Trial *trial, const void *unused) {
  (void)unused;
  enum { M = GEMM_WARPGROUPS * WGMMA_ROWS, K = GEMM_STEPS * GEMM_STAGE_DEPTH, PIPELINE_BYTES = 37 << 10 };
  trial->block.x = GEMM_WARPGROUPS * WARPGROUP_THREADS + 32;
  trial->dynamic_shared_bytes = PIPELINE_BYTES;
  prepare_matrix_product(trial, &(MatrixProduct){M, N_f32, K, .a.type = TYPE_f16, .b.type = TYPE_f16,
                                                 .d.type = TYPE_f32, .addend = ADDEND_IN_PLACE,
                                                 .accumulation = ACCUMULATE_TENSOR, .place = place_for_gemm});
  for (Matrix matrix = MATRIX_a; matrix <= MATRIX_b; matrix++) {
    uint16_t lines = matrix == MATRIX_a ? M : N_f32;
    add_tensor_map(trial, ROLE_INPUT, &trial->buffers[matrix],
                   &(TensorMap){.rank = 2,
                                .type = MAPPED_f16,
                                .swizzle = SWIZZLE_128B,
                                .sizes = {K, lines},
                                .strides = {storage_bytes(TYPE_f16, K)},
                                .box = {GEMM_STAGE_DEPTH, lines},
                                .steps = {1, 1}});
  }
}

#define NEEDS_dense ""
#define NEEDS_sparse " wgmma-sparse"
#define IS_shared false
#define IS_registers true
#define HAS_MIXED_SIGNS(a, b) (TYPE_##a != TYPE_##b && TYPE_##a < TYPE_e2m1)

#define PRODUCT_CASE(density, source, modifier, selector, scale, negated, transposed, d, a, b) \
  {NAME_OF(PRODUCT_NAME(density, source, modifier, selector, scale, negated, transposed, d, a, b)), \
   HAS_MIXED_SIGNS(a, b) ? "wgmma-mixed-signs" NEEDS_##density : "wgmma" NEEDS_##density, \
   WGMMA_TEXT(N_##d, d, a, b, density, modifier), \
   MACHINE_##a, \
   prepare_product, \
   &(const Form){TYPE_##d, TYPE_##a, TYPE_##b, N_##d, K_##density##_##a, IS_##density, IS_##source, IS_##modifier, \
                 selector, SCALE_##scale, OF_##negated, OF_##transposed}, \
   PRODUCT_TRIALS(TYPE_##d)},

static const Case cases[] = {{"pipelined_gemm", NULL, "wgmma.mma_async cp.async.bulk.tensor", MACHINE_f16, prepare_gemm,
                              NULL, FLOAT_PRODUCT_TRIALS},
                             WGMMA_PRODUCTS(PRODUCT_CASE)};
DEFINE_CASES(wgmma, product, "cuda wgmma", cases);
