// Correctly rounded floating-point arithmetic, in every precision. Soft arithmetic defines the results. The common
// forms, f32 and f64 rounded to nearest, also have handlers on the host's arithmetic, which gives the same.
//
// ptxas may fuse a mul and an add that have no rounding modifier. This executor never does.
#include "executor/ptx/arithmetic/float.h"

#include <math.h>

// The NaN that a tensor copy fills with outside its tensor, in f16 and bf16 alike.
static bool is_out_of_bounds(uint64_t bits) { return (bits & 0x7fff) == 0x7ff7; }

static FloatFunction divide;

uint64_t nan_result(const FloatOperation *how, const uint64_t *sources) {
  const unsigned precedence[] = {how->function == divide ? 0 : 1, 1, 2, 0};
  const uint64_t quiet_bit = UINT64_C(1) << 51, invalid = UINT64_C(0xfff8) << 48;
  if (how->type.format != &soft_f64) return canonical_nan(how->type.format);
  for (size_t i = 0; i < COUNT_OF(precedence); i++)
    if (precedence[i] < how->sources && soft_is_nan(&soft_f64, sources[precedence[i]]))
      return sources[precedence[i]] | quiet_bit;
  return invalid;
}

static uint64_t apply_to_parts(const FloatOperation *how, const uint64_t *registers) {
  uint64_t result = 0;
  for (unsigned part = 0; part < how->type.parts; part++) {
    uint64_t sources[MAX_FLOAT_SOURCES] = {0};
    for (unsigned i = 0; i < how->sources; i++) {
      sources[i] = float_part(how->type, registers[i], part);
      if (how->narrow && i + 1 < how->sources)
        sources[i] = soft_convert(how->type.format, how->narrow, sources[i], SOFT_NEAREST_EVEN);
      if (how->clamps.flushes) sources[i] = soft_flush_subnormal(how->type.format, sources[i]);
    }
    result |= apply_clamps(how->clamps, how->type.format, how->function(how, sources)) << part * how->type.part_bits;
  }
  return result;
}

SCALAR_HANDLER(run_by_parts, FloatOperation, apply_to_parts(how, (const uint64_t[]){a, b, c}))

void run_float_operation(Warp *warp, const Instruction *instruction) { run_by_parts(warp, instruction); }

FloatOperation *new_float_operation(Decoder *decoder) {
  return memcpy(new_details(decoder, sizeof(FloatOperation)), decoder->data, sizeof(FloatOperation));
}

Handler *finish_float_operation(Decoder *decoder, FloatOperation *how, PtxTypeSet allowed) {
  PtxType type = take_type(decoder, allowed);
  how->type = float_type(type);
  how->clamps.flushes = take_modifier(decoder, "ftz");
  take_operands(decoder, type, how->sources);
  return run_float_operation;
}

static SoftNumber number(const FloatOperation *how, uint64_t bits) { return soft_decode(how->type.format, bits); }

static uint64_t rounded(const FloatOperation *how, const uint64_t *sources, SoftNumber result) {
  if (result.kind == SOFT_NAN) return nan_result(how, sources);
  return encode_flushing(how->clamps, how->type.format, result, how->rounding);
}

static uint64_t add(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_add(number(how, sources[0]), number(how, sources[1]), how->rounding));
}

static uint64_t subtract(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_add(number(how, sources[0]), soft_negate(number(how, sources[1])), how->rounding));
}

static uint64_t multiply(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_multiply(number(how, sources[0]), number(how, sources[1])));
}

static uint64_t multiply_add(const FloatOperation *how, const uint64_t *sources) {
  if (how->zeroes_out_of_bounds && (is_out_of_bounds(sources[0]) || is_out_of_bounds(sources[1]))) return 0;
  SoftNumber product = soft_multiply(number(how, sources[0]), number(how, sources[1]));
  return rounded(how, sources, soft_add(product, number(how, sources[2]), how->rounding));
}

static uint64_t divide(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_divide(number(how, sources[0]), number(how, sources[1])));
}

static uint64_t reciprocal(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_divide(soft_from_integer(1), number(how, sources[0])));
}

static uint64_t square_root(const FloatOperation *how, const uint64_t *sources) {
  return rounded(how, sources, soft_square_root(number(how, sources[0])));
}

static uint32_t canonical_f32(float value) { return isnan(value) ? INT32_MAX : f32_bits(value); }

// Which payload an f64 NaN has depends on the host, so those lanes are left to the soft arithmetic.
#define HOST_HANDLERS(name, f32_expression, f64_expression) \
  VECTOR_HANDLER(run_##name##_f32, FloatOperation, canonical_f32(f32_expression)) \
  VECTORIZED __attribute__((flatten)) static void run_##name##_f64(Warp *warp, const Instruction *instruction) { \
    const uint64_t *a_row = source_row(warp, instruction, 1), *b_row = source_row(warp, instruction, 2); \
    const uint64_t *c_row = source_row(warp, instruction, 3); \
    Row results; \
    LaneMask nans = 0; \
    FOR_INDEPENDENT_LANES(lane) { \
      __attribute__((unused)) double a = as_f64(a_row[lane]), b = as_f64(b_row[lane]), c = as_f64(c_row[lane]); \
      double result = f64_expression; \
      results[lane] = f64_bits(result); \
      nans |= lane_bit[lane] & -(LaneMask)(result != result); \
    } \
    FOR_LANES(lane, nans & warp->active) \
      results[lane] = nan_result(instruction->details, (const uint64_t[]){a_row[lane], b_row[lane], c_row[lane]}); \
    write_row(warp, &instruction->operands[0], results); \
  }

HOST_HANDLERS(add, as_f32(a) + as_f32(b), a + b)
HOST_HANDLERS(subtract, as_f32(a) - as_f32(b), a - b)
HOST_HANDLERS(multiply, as_f32(a) * as_f32(b), (a * b))
HOST_HANDLERS(multiply_add, fmaf(as_f32(a), as_f32(b), as_f32(c)), fma(a, b, c))
HOST_HANDLERS(divide, as_f32(a) / as_f32(b), a / b)
HOST_HANDLERS(square_root, sqrtf(as_f32(a)), sqrt(a))

static Handler *fastest_handler(const FloatOperation *how) {
  static const struct {
    FloatFunction *function;
    Handler *f32, *f64;
  } handlers[] = {
      {add, run_add_f32, run_add_f64},
      {subtract, run_subtract_f32, run_subtract_f64},
      {multiply, run_multiply_f32, run_multiply_f64},
      {multiply_add, run_multiply_add_f32, run_multiply_add_f64},
      {divide, run_divide_f32, run_divide_f64},
      {square_root, run_square_root_f32, run_square_root_f64},
  };
  bool clamped = how->clamps.flushes || how->clamps.saturates || how->clamps.rectifies;
  if (clamped || how->rounding != SOFT_NEAREST_EVEN || how->type.parts > 1 || how->type.part_bits < 32)
    return run_float_operation;
  for (size_t i = 0; i < COUNT_OF(handlers); i++)
    if (handlers[i].function == how->function) return how->type.part_bits == 32 ? handlers[i].f32 : handlers[i].f64;
  return run_float_operation;
}

// add, sub, mul, fma and mad.
static Handler *decode_sum_or_product(Decoder *decoder) {
  FloatOperation *how = new_float_operation(decoder);
  how->rounding = take_choice(decoder, ROUNDING_MODES, SOFT_NEAREST_EVEN);
  how->clamps.saturates = take_modifier(decoder, "sat");
  if (how->function == multiply_add && (TYPES(peek_type(decoder)) & HALF_TYPES)) {
    how->clamps.rectifies = take_modifier(decoder, "relu");
    how->zeroes_out_of_bounds = take_modifier(decoder, "oob");
  }
  finish_float_operation(decoder, how, FULL_TYPES | HALF_TYPES | TYPES(PTX_F32X2));
  if (how->type.format != &soft_f32 || peek_type(decoder) == PTX_NO_TYPE) return fastest_handler(how);
  how->narrow = float_type(take_type(decoder, TYPES(PTX_F16) | TYPES(PTX_BF16))).format;
  return run_float_operation;
}

// div, rcp and sqrt, which without a rounding modifier are approximations.
static Handler *decode_quotient_or_root(Decoder *decoder) {
  FloatOperation *how = new_float_operation(decoder);
  how->rounding = require_choice(decoder, ROUNDING_MODES);
  finish_float_operation(decoder, how, FULL_TYPES);
  return fastest_handler(how);
}

const Opcode float_opcodes[] = {
    {"add", decode_sum_or_product, &(const FloatOperation){.function = add, .sources = 2}},
    {"sub", decode_sum_or_product, &(const FloatOperation){.function = subtract, .sources = 2}},
    {"mul", decode_sum_or_product, &(const FloatOperation){.function = multiply, .sources = 2}},
    {"fma", decode_sum_or_product, &(const FloatOperation){.function = multiply_add, .sources = 3}},
    {"mad", decode_sum_or_product, &(const FloatOperation){.function = multiply_add, .sources = 3}},
    {"div", decode_quotient_or_root, &(const FloatOperation){.function = divide, .sources = 2}},
    {"rcp", decode_quotient_or_root, &(const FloatOperation){.function = reciprocal, .sources = 1}},
    {"sqrt", decode_quotient_or_root, &(const FloatOperation){.function = square_root, .sources = 1}},
    {0},
};
