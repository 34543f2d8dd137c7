#include "suite/cases/mma/tensor_form.h"

#include "kernels/mma/divergence.def"

static Accumulation accumulation_of(Type input) {
  if (input == TYPE_f64) return ACCUMULATE_FUSED;
  return input == TYPE_e4m3 || input == TYPE_e5m2 ? ACCUMULATE_TENSOR_FP8 : ACCUMULATE_TENSOR;
}

MatrixProduct tensor_product(const TensorForm *form) {
  static const Rounding roundings[WITH_and + 1] = {[WITH_rz] = ROUND_rz, [WITH_rm] = ROUND_rm, [WITH_rp] = ROUND_rp};
  return (MatrixProduct){.m = form->m,
                         .n = form->n,
                         .k = form->k,
                         .a = {form->a, form->layouts[MATRIX_a], 0},
                         .b = {form->b, form->layouts[MATRIX_b], 0},
                         .c = {form->c, form->layouts[MATRIX_c], 0},
                         .d = {form->d, form->layouts[MATRIX_d], 0},
                         .combine = form->modifier == WITH_xor ? COMBINE_xor : COMBINE_multiply,
                         .saturate = form->modifier == WITH_satfinite,
                         .accumulation = accumulation_of(form->a),
                         .rounding = roundings[form->modifier]};
}

void add_divergence_marks(Trial *trial, unsigned final_mark) {
  Buffer *marks = add_buffer(trial, "marks", ROLE_OUTPUT, TYPE_u32, trial->conditions.wave_size);
  for (size_t lane = 0; lane < marks->count; lane++) {
    // A loop counts its mark down. The others only test it, so any bit of it may be the one that is set.
    uint32_t mark = (uint32_t)(lane % 2) << (final_mark == FINAL_MARK_loop ? 0 : lane % 32);
    set_bits(marks, lane, mark);
    if (mark) expect_bits(marks, lane, final_mark == FINAL_MARK_branch ? mark : final_mark);
  }
}
