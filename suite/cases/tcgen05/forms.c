// tcgen05. The feature is build-only, so these cases check the instructions, and their trial is never launched.
#include "kernels/tcgen05/forms.def"
#include "suite/cases/case.h"

static void prepare_flag(Trial *trial, const void *unused) {
  (void)unused;
  expect_bits(add_buffer(trial, "done", ROLE_OUTPUT, TYPE_u32, 1), 0, 1);
}

#define FORM_CASE(name, instruction, operands, machine, feature) \
  {#name, feature, instruction, machine, prepare_flag, NULL, 1},

static const Case cases[] = {TCGEN05_FORMS(FORM_CASE)};
DEFINE_CASES(tcgen05, forms, "cuda tcgen05", cases);
