// nvcuda::wmma as programs use it.
#include "suite/cases/wmma/product.h"

#include "kernels/wmma/usage.def"

// Any difference of two is exact in every accumulator type.
static double small_integer(Trial *trial) { return (double)random_between(&trial->random, -1000, 1000); }

static size_t transposed_operands(const Trial *trial, const Buffer *d, size_t index, Operand *operands) {
  size_t m = d->row_length, source = index % m * (d->count / m) + index / m;
  for (size_t i = 0; i < 2; i++) operands[i] = (Operand){&trial->buffers[i], source, 1, 1};
  return 2;
}

static void prepare_elements(Trial *trial, const void *tensor_form) {
  const TensorForm *form = tensor_form;
  size_t count = form->m * form->n;
  Buffer *a = add_buffer(trial, "a", ROLE_INPUT, form->d, count),
         *b = add_buffer(trial, "b", ROLE_INPUT, form->d, count);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, form->d, count);
  d->row_length = form->m;
  trial->find_operands = transposed_operands;
  for (size_t i = 0; i < count; i++) {
    set_value(a, i, small_integer(trial));
    set_value(b, i, small_integer(trial));
    expect_value(d, element_index(LAYOUT_col, form->m, i / form->n, i % form->n), get_value(a, i) - get_value(b, i));
  }
}

typedef struct {
  TensorForm form;
  unsigned final_mark;
} Divergent;

// Row i of D stands for lane i.
static size_t place_uniform(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row,
                            size_t column) {
  (void)trial, (void)product, (void)column;
  if (matrix != MATRIX_d) return 0;
  return row % 2 ? row : NOT_STORED;
}

static void prepare_divergent_mma(Trial *trial, const void *parameters) {
  const Divergent *divergent = parameters;
  MatrixProduct product = tensor_product(&divergent->form);
  product.m = trial->conditions.wave_size;
  product.n = 1;
  product.place = place_uniform;
  product.always_exact = true;
  add_divergence_marks(trial, divergent->final_mark);
  prepare_matrix_product(trial, &product);
}

typedef struct {
  Type type;
  size_t count;
  unsigned final_mark;
} DivergentLoad;

static void prepare_divergent_load(Trial *trial, const void *parameters) {
  const DivergentLoad *load = parameters;
  add_divergence_marks(trial, load->final_mark);
  Buffer *matrix = add_buffer(trial, "matrix", ROLE_INPUT, load->type, load->count);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, load->type, trial->conditions.wave_size);
  uint64_t bits = random_float(&trial->random, load->type, -4, 4);
  for (size_t i = 0; i < matrix->count; i++) set_bits(matrix, i, bits);
  for (size_t lane = 1; lane < d->count; lane += 2) expect_bits(d, lane, bits);
}

#define FILL_CASES(m, n, k, input, accumulator) \
  FILL_CASE(USAGE_NAME(fill_a, m, n, k, input, accumulator), fill_a, m, n, k, input, accumulator, ) \
  FILL_CASE(USAGE_NAME(fill_b, m, n, k, input, accumulator), fill_b, m, n, k, input, accumulator, ) \
  FILL_CASE(USAGE_NAME(fill_c, m, n, k, input, accumulator), fill_c, m, n, k, input, accumulator, )

#define ELEMENTS_CASE(m, n, k, input, accumulator) \
  {TEXT_OF(USAGE_NAME(elements, m, n, k, input, accumulator)), \
   WMMA_FEATURE_##input, \
   WMMA_TRANSFER_TEXT("load.c", row, m, n, k, "", accumulator) " " \
   WMMA_TRANSFER_TEXT("store.d", col, m, n, k, "", accumulator), \
   NULL, \
   prepare_elements, \
   &(const TensorForm)PLAIN_FORM(m, n, k, input, accumulator, ), \
   1},

#define GEMM_CASE(m, n, k, input, accumulator) \
  {TEXT_OF(USAGE_NAME(gemm, m, n, k, input, accumulator)), \
   WMMA_FEATURE_##input, \
   PLAIN_MMA_TEXT(m, n, k, input, accumulator, ), \
   MACHINE_##input, \
   prepare_warp_tiled_gemm, \
   &(const WarpTiledGemm){PLAIN_FORM(GEMM_STEPS * m, GEMM_STEPS * n, GEMM_STEPS * k, input, accumulator, ), \
                          GEMM_WARP_STEPS * m, GEMM_WARP_STEPS * n}, \
   PRODUCT_TRIALS(TYPE_##accumulator)},

#define DIVERGENT_CASE(m, n, k, input, accumulator, modifier, pattern) \
  {"divergent_mma_" #input "_" #accumulator "_" #pattern, \
   WMMA_FEATURE_##input, \
   PLAIN_MMA_TEXT(m, n, k, input, accumulator, modifier), \
   MACHINE_##input, \
   prepare_divergent_mma, \
   &(const Divergent){PLAIN_FORM(m, n, k, input, accumulator, modifier), FINAL_MARK_##pattern}, \
   4},

#define ELEMENTS_a(m, n, k) (m * k)
#define ELEMENTS_b(m, n, k) (k * n)
#define ELEMENTS_c(m, n, k) (m * n)

#define DIVERGENT_LOAD_CASE(m, n, k, matrix, type, pattern) \
  {"divergent_load_" #matrix "_" #type "_" #pattern, \
   WMMA_FEATURE_##type, \
   "wmma.load." #matrix SHAPE_TEXT(m, n, k) "." #type, \
   NULL, \
   prepare_divergent_load, \
   &(const DivergentLoad){TYPE_##type, ELEMENTS_##matrix(m, n, k), FINAL_MARK_##pattern}, \
   2},

#define USAGE_CASES \
  FRAGMENT_KINDS(FILL_CASES) \
  ACCUMULATOR_KINDS(ELEMENTS_CASE) \
  FRAGMENT_KINDS(GEMM_CASE) \
  DIVERGENT_FORMS(DIVERGENT_CASE) \
  DIVERGENT_LOADS(DIVERGENT_LOAD_CASE)

static const Case cases[] = {USAGE_CASES};
DEFINE_CASES(wmma, usage, "cuda", cases);
