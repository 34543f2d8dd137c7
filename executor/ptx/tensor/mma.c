// Decodes mma and mma.sp, whose fragment layouts the manual defines.
#include "executor/ptx/tensor/multiply.h"

typedef enum { KIND_F8F6F4, KIND_MXF8F6F4, KIND_MXF4, KIND_MXF4NVF4, NO_KIND } Kind;

// Each pair of quads (lanes 0-3 with 16-19, and so on) computes a product of its own.
static void lay_out_quad_pairs(Multiply *multiply, bool a_column_major, bool b_column_major) {
  multiply->four_products = true;
  multiply->shape = (Shape){4 * 8, 8, 4 * 4};
  describe_fragment(&multiply->a.fragment, 16, (Steps){4, 1}, a_column_major ? "c1 c2 r8 r16 r4" : "r1 r2 r8 r16 r4",
                    a_column_major ? "r1 r2" : "c1 c2");
  describe_fragment(&multiply->b.fragment, 16, (Steps){8, 1}, b_column_major ? "c1 c2 r4 r8 c4" : "r1 r2 r4 r8 c4",
                    b_column_major ? "r1 r2" : "c1 c2");
  MatrixOperand *accumulators[] = {&multiply->c, &multiply->d};
  for (size_t i = 0; i < COUNT_OF(accumulators); i++)
    if (accumulators[i]->type == PTX_F16)
      describe_fragment(&accumulators[i]->fragment, 16, (Steps){8, 1}, "r1 r2 r8 r16 r4", "c1 c2 c4");
    else
      describe_fragment(&accumulators[i]->fragment, 32, (Steps){8, 1}, "r1 c2 r8 r16 r4", "c1 r2 c4");
}

static bool lay_out_tiles(Multiply *multiply, Kind kind) {
  bool in_bytes = kind == KIND_F8F6F4 || kind == KIND_MXF8F6F4;
  unsigned bits = in_bytes ? 8 : element_bits(multiply->a.type), run = run_length(bits);
  if (in_bytes && multiply->a.type == PTX_E2M1) multiply->a.encoding.shift = 2;
  if (in_bytes && multiply->b.type == PTX_E2M1) multiply->b.encoding.shift = 2;
  if (!in_bytes && (bits == 6 || bits != element_bits(multiply->b.type))) return false;

  unsigned m = multiply->shape.m, n = multiply->shape.n, k = multiply->shape.k, stored = k >> multiply->sparse;
  Tiling a = {m, stored, run, false}, b = {n, k, run, false}, accumulator = {m, n, 2, false};
  return m <= 16 && n == 8 && tile_fragment(&multiply->a.fragment, bits, (Steps){stored, 1}, a) &&
         tile_fragment(&multiply->b.fragment, bits, (Steps){1, n}, b) &&
         tile_fragment(&multiply->c.fragment, element_bits(multiply->c.type), (Steps){n, 1}, accumulator) &&
         tile_fragment(&multiply->d.fragment, element_bits(multiply->d.type), (Steps){n, 1}, accumulator);
}

static void take_scaling(Decoder *decoder, Multiply *multiply, Kind kind) {
  require_modifier(decoder, "block_scale");
  multiply->scale_count = 1U << take_choice(decoder, "scale_vec::1X|scale_vec::2X|scale_vec::4X", kind == KIND_MXF4);
  multiply->scale_type = take_type(decoder, TYPES(PTX_UE8M0) | TYPES(PTX_UE4M3));
  for (int matrix = 0; matrix < 2; matrix++) {
    take_source(decoder, PTX_B32);
    take_source_vector(decoder, PTX_U16, 2);
  }
}

// The forms that some generations have no instruction for.
static void choose_emulation(const Decoder *decoder, Multiply *multiply) {
  unsigned sm = decoder->target.sm;
  if (multiply->four_products && sm >= 80) multiply->arithmetic = multiply_without_tensor_core;
  if ((multiply->a.type == PTX_E4M3 || multiply->a.type == PTX_E5M2) && sm >= 90 && sm < 120) {
    multiply->core = tensor_core(sm, &soft_f16);
    multiply->arithmetic = multiply_fp8_as_halves;
  }
}

Handler *decode_mma(Decoder *decoder) {
  Multiply *multiply = begin_multiply(decoder);
  multiply->ordered_metadata = take_modifier(decoder, "sp::ordered_metadata");
  multiply->sparse = multiply->ordered_metadata || take_modifier(decoder, "sp");
  bool a_column_major = take_column_major(decoder), b_column_major = take_column_major(decoder);
  Kind kind = (Kind)take_choice(decoder, "kind::f8f6f4|kind::mxf8f6f4|kind::mxf4|kind::mxf4nvf4", NO_KIND);
  take_multiply_types(decoder, multiply, true);

  Shape shape = multiply->shape;
  if (multiply->a.type == PTX_F16 && shape.m == 8 && shape.n == 8 && shape.k == 4 && !multiply->sparse)
    lay_out_quad_pairs(multiply, a_column_major, b_column_major);
  else if (a_column_major || !b_column_major || !lay_out_tiles(multiply, kind))
    return reject(decoder);
  choose_emulation(decoder, multiply);

  Handler *handler = take_multiply_operands(decoder, multiply);
  if (multiply->sparse) {
    take_source(decoder, PTX_B32);
    multiply->sparsity_selector = take_integer(decoder) & UINT8_MAX;
    if (multiply->a.type == PTX_F64 || multiply->a.type == PTX_B1) return reject(decoder);
  }
  if (kind != NO_KIND && kind != KIND_F8F6F4) take_scaling(decoder, multiply, kind);
  return handler;
}
