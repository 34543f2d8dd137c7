// Floating-point instructions that round nothing: signs, minimum and maximum.
#include "executor/ptx/arithmetic/float.h"

static uint64_t sign_bit(const FloatOperation *how) { return soft_sign_bit(how->type.format); }

// The hardware does abs and neg as additions, so a NaN is treated as in arithmetic.
static uint64_t with_sign(const FloatOperation *how, const uint64_t *sources, uint64_t sign) {
  if (soft_is_nan(how->type.format, sources[0])) return nan_result(how, sources);
  return (sources[0] & ~sign_bit(how)) | (sign & sign_bit(how));
}

static uint64_t absolute(const FloatOperation *how, const uint64_t *sources) { return with_sign(how, sources, 0); }
static uint64_t negate(const FloatOperation *how, const uint64_t *sources) {
  return with_sign(how, sources, ~sources[0]);
}

static uint64_t copy_sign(const FloatOperation *how, const uint64_t *sources) {
  return (sources[0] & sign_bit(how)) | (sources[1] & ~sign_bit(how));
}

static Handler *decode_sign(Decoder *decoder) {
  return finish_float_operation(decoder, new_float_operation(decoder), FULL_TYPES | HALF_TYPES);
}

// Ordered as the values are, with -0 below +0.
static int64_t total_order(const FloatOperation *how, uint64_t bits) {
  return bits & sign_bit(how) ? -1 - (int64_t)(bits ^ sign_bit(how)) : (int64_t)bits;
}

static uint64_t extreme(const FloatOperation *how, const uint64_t *sources) {
  uint64_t best = 0;
  unsigned numbers = 0;
  for (unsigned i = 0; i < how->sources; i++) {
    uint64_t source = how->by_magnitude ? sources[i] & ~sign_bit(how) : sources[i];
    if (soft_is_nan(how->type.format, source)) continue;
    if (numbers++ == 0 || (total_order(how, source) > total_order(how, best)) == how->is_maximum) best = source;
  }
  if (numbers == 0 || (how->propagates_nan && numbers < how->sources)) return nan_result(how, sources);
  return how->xors_signs ? best | ((sources[0] ^ sources[1]) & sign_bit(how)) : best;
}

static Handler *decode_extreme(Decoder *decoder) {
  FloatOperation *how = new_float_operation(decoder);
  how->sources = operands_left(decoder) == 4 ? 3 : 2;
  how->propagates_nan = take_modifier(decoder, "NaN");
  how->by_magnitude = take_modifier(decoder, "abs");
  how->xors_signs = take_modifier(decoder, "xorsign");
  return finish_float_operation(decoder, how, FULL_TYPES | HALF_TYPES);
}

const Opcode float_sign_opcodes[] = {
    {"abs", decode_sign, &(const FloatOperation){.function = absolute, .sources = 1}},
    {"neg", decode_sign, &(const FloatOperation){.function = negate, .sources = 1}},
    {"copysign", decode_sign, &(const FloatOperation){.function = copy_sign, .sources = 2}},
    {"min", decode_extreme, &(const FloatOperation){.function = extreme}},
    {"max", decode_extreme, &(const FloatOperation){.function = extreme, .is_maximum = true}},
    {0},
};
