// gfx1100's WMMA. Only a GPU runs these. Elsewhere the code check still requires that the instruction comes before
// any lane is switched off.
#include "suite/cases/mfma/fragments.h"

enum { SIDE = 16, RDNA_LANES = 32, SUMS_A_LANE = SIDE * SIDE / RDNA_LANES };

typedef enum { USE_all_lanes, USE_odd_lanes } Use;

typedef struct {
  Type a, b, sum;
  Use use;
  unsigned option;
} WmmaForm;

static size_t slots_a_register(const WmmaForm *form) { return 32 / type_info[form->sum].bits; }
static bool stores(const WmmaForm *form, size_t lane) { return form->use == USE_all_lanes || lane % 2; }

// The lower half of the wave holds the even rows of C and D, and the upper half the odd ones.
static size_t place(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  (void)trial;
  const WmmaForm *form = product->context;
  if (matrix == MATRIX_a) return row * SIDE + column;
  if (matrix == MATRIX_b) return column * SIDE + row;
  size_t lane = row % 2 * SIDE + column, slots = slots_a_register(form);
  if (matrix == MATRIX_d && !stores(form, lane)) return NOT_STORED;
  return (lane * SUMS_A_LANE + row / 2) * slots + form->option % slots;
}

static void prepare_wmma(Trial *trial, const void *parameters) {
  const WmmaForm *form = parameters;
  size_t slots = slots_a_register(form), count = SIDE * SIDE * slots;
  MatrixProduct product = {.m = SIDE,
                           .n = SIDE,
                           .k = SIDE,
                           .a.type = form->a,
                           .b.type = form->b,
                           .c.type = form->sum,
                           .d.type = form->sum,
                           .saturate = !is_float(form->sum) && form->option,
                           .least_counts = {[MATRIX_c] = count, [MATRIX_d] = count},
                           .accumulation = slots == 1 ? ACCUMULATE_TENSOR : ACCUMULATE_ROUNDED,
                           .place = place,
                           .context = form};
  prepare_amd_product(trial, RDNA_LANES, &product);
  Buffer *d = &trial->buffers[MATRIX_d];
  for (size_t i = 1 - form->option; slots == 2 && i < count; i += 2) // the other half of each register is undefined
    if (stores(form, i / slots / SUMS_A_LANE)) expect_anything(d, i);
}

#define WMMA(name, use, built_in, A, B, Sum, option) \
  {.kernel = #name, \
   .instructions = "v_wmma_" #built_in ".converged", \
   .prepare = prepare_wmma, \
   .parameters = &(const WmmaForm){TYPE_##A, TYPE_##B, TYPE_##Sum, USE_##use, option}, \
   .trials = PRODUCT_TRIALS(TYPE_##Sum)},

static const Case cases[] = {
#include "kernels/mfma/wmma.def"
};
DEFINE_CASES(mfma, wmma, "wmma-rdna3", cases);
