#include "executor/ptx/tensor/multiply.h"

#define ACCUMULATOR_TYPES (TYPES(PTX_F16) | TYPES(PTX_F32) | TYPES(PTX_F64) | TYPES(PTX_S32))
#define INTEGER_INPUTS (TYPES(PTX_B1) | TYPES(PTX_S4) | TYPES(PTX_U4) | TYPES(PTX_S8) | TYPES(PTX_U8))
#define FLOAT_INPUTS \
  (TYPES(PTX_F16) | TYPES(PTX_BF16) | TYPES(PTX_TF32) | TYPES(PTX_E4M3) | TYPES(PTX_E5M2) | TYPES(PTX_E3M2) | \
   TYPES(PTX_E2M3) | TYPES(PTX_E2M1))

static void run_multiply(Warp *warp, const Instruction *instruction) {
  const Multiply *multiply = instruction->details;
  const PtxOperand *d_registers = instruction->operands, *a_registers = d_registers + multiply->d.fragment.registers;
  const PtxOperand *b_registers = a_registers + multiply->a.fragment.registers;
  const PtxOperand *c_registers = b_registers + multiply->b.fragment.registers;
  const PtxOperand *selectors = c_registers + multiply->c.fragment.registers;

  check_label(warp, a_registers, &multiply->a.fragment, 'a');
  check_label(warp, b_registers, &multiply->b.fragment, 'b');
  check_label(warp, c_registers, &multiply->c.fragment, 'c');

  double a[MAX_MATRIX_ELEMENTS], b[MAX_MATRIX_ELEMENTS], d[MAX_MATRIX_ELEMENTS];
  read_matrix(warp, a_registers, &multiply->a.fragment, multiply->a.encoding, a);
  read_matrix(warp, b_registers, &multiply->b.fragment, multiply->b.encoding, b);
  read_matrix(warp, c_registers, &multiply->c.fragment, multiply->c.encoding, d);

  Shape shape = multiply->shape;
  unsigned stored = multiply->a.fragment.elements * WARP_SIZE / shape.m;
  uint8_t b_row_of[MAX_MATRIX_ELEMENTS];
  if (multiply->four_products)
    for (unsigned i = 0; i < shape.m * stored; i++) b_row_of[i] = i / (8 * stored) * stored + i % stored;
  if (multiply->sparse) select_sparse_rows(warp, multiply, selectors++, b_row_of);
  if (multiply->scale_count) apply_scales(warp, multiply, selectors, a, b);

  bool all_half = multiply->c.type == PTX_F16 && multiply->d.type == PTX_F16;
  TensorProduct product = {.m = shape.m,
                           .n = shape.n,
                           .k = stored,
                           .b_rows = shape.k,
                           .a = a,
                           .b = b,
                           .b_row_of = stored == shape.k ? NULL : b_row_of,
                           .d = d,
                           .a_format = multiply->a.encoding.format,
                           .b_format = multiply->b.encoding.format,
                           .d_format = all_half ? &soft_f16 : &soft_f32};
  if (multiply->scale_count) product.a_format = product.b_format = &soft_f64; // scaled values leave their range
  multiply->arithmetic(multiply, &product);
  write_matrix(warp, d_registers, &multiply->d.fragment, multiply->d.encoding, d);
}

Multiply *begin_multiply(Decoder *decoder) {
  Multiply *multiply = new_details(decoder, sizeof *multiply);
  multiply->shape = take_shape(decoder);
  require_whole_warp(decoder);
  return multiply;
}

static MatrixOperand matrix_operand(PtxType type) {
  return (MatrixOperand){.type = type, .encoding = encoding_of(type)};
}

static void choose_arithmetic(Decoder *decoder, Multiply *multiply) {
  if (multiply->a.type == PTX_B1) {
    require_modifier(decoder, "popc");
    multiply->exclusive_or = require_choice(decoder, "and|xor");
    multiply->shape.k /= 32;
    multiply->arithmetic = multiply_bits;
  } else if (multiply->d.type == PTX_S32) {
    multiply->saturates = take_modifier(decoder, "satfinite");
    multiply->arithmetic = multiply_integers;
  } else if (multiply->d.type == PTX_F64) {
    multiply->rounding = (SoftRounding)take_choice(decoder, "rn|rz|rm|rp", SOFT_NEAREST_EVEN);
    multiply->arithmetic = multiply_doubles;
  } else {
    multiply->core = tensor_core(decoder->target.sm, multiply->a.encoding.format);
    multiply->arithmetic = multiply_on_tensor_core;
  }
}

void take_product_types(Decoder *decoder, Multiply *multiply, bool inputs_named) {
  PtxType d = take_type(decoder, ACCUMULATOR_TYPES);
  PtxTypeSet inputs = d == PTX_S32 ? INTEGER_INPUTS : d == PTX_F64 ? TYPES(PTX_F64) : FLOAT_INPUTS;
  multiply->d = matrix_operand(d);
  multiply->a = matrix_operand(inputs_named ? take_type(decoder, inputs) : PTX_F16);
  multiply->b = matrix_operand(inputs_named ? take_type(decoder, inputs) : PTX_F16);
  choose_arithmetic(decoder, multiply);
}

void take_multiply_types(Decoder *decoder, Multiply *multiply, bool inputs_named) {
  const PtxTypeSet mixable = TYPES(PTX_F16) | TYPES(PTX_F32);
  take_product_types(decoder, multiply, inputs_named);
  PtxTypeSet d = TYPES(multiply->d.type);
  multiply->c = matrix_operand(take_type(decoder, d & mixable ? mixable : d));
}

Handler *take_multiply_operands(Decoder *decoder, Multiply *multiply) {
  take_destination_vector(decoder, register_type(multiply->d.type), multiply->d.fragment.registers);
  take_source_vector(decoder, register_type(multiply->a.type), multiply->a.fragment.registers);
  take_source_vector(decoder, register_type(multiply->b.type), multiply->b.fragment.registers);
  take_source_vector(decoder, register_type(multiply->c.type), multiply->c.fragment.registers);
  return run_multiply;
}
