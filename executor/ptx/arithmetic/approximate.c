// The approximate instructions. The manual gives only a bound on their error, so the hardware's tables are not
// modelled: each result is computed in double, and then rounded. Square roots and quotients are rounded towards zero,
// which is within their bounds, so that a compiler does not pass by using one where the exact instruction is due.
#include "executor/ptx/arithmetic/float.h"

#include <float.h>
#include <math.h>

// The upper word of an f64, which is all that rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write.
static const SoftFormat upper_word = {11, 20, 32, SOFT_IEEE};

static double reciprocal(double value) { return 1 / value; }
static double reciprocal_root(double value) { return (double)(1 / sqrtl(value)); }

static uint64_t approximate(const FloatOperation *how, const uint64_t *sources) {
  const SoftFormat *format = how->type.format == &soft_f64 && how->clamps.flushes ? &upper_word : how->type.format;
  return soft_from_double(format, how->approximated(soft_to_double(format, sources[0])),
                          how->approximated == sqrt ? SOFT_TOWARD_ZERO : SOFT_NEAREST_EVEN);
}

static uint64_t divide_full(const FloatOperation *how, const uint64_t *sources) {
  double quotient = (double)as_f32(sources[0]) / as_f32(sources[1]);
  bool overflows = fabs(quotient) > FLT_MAX;
  return soft_from_double(how->type.format, quotient, overflows ? SOFT_NEAREST_EVEN : SOFT_TOWARD_ZERO);
}

// This multiplies by the reciprocal, which is flushed to zero where it would be subnormal.
static uint64_t divide_approximately(const FloatOperation *how, const uint64_t *sources) {
  float divisor = as_f32(sources[1]);
  if (fabsf(divisor) > 0x1p126F) divisor = copysignf(INFINITY, divisor);
  return divide_full(how, (const uint64_t[]){sources[0], f32_bits(divisor)});
}

static Handler *decode_approximation(Decoder *decoder) {
  FloatOperation *how = new_float_operation(decoder);
  require_modifier(decoder, how->function == divide_full ? "full" : "approx");
  PtxTypeSet types = TYPES(PTX_F32);
  if (how->approximated == reciprocal || how->approximated == reciprocal_root) types |= TYPES(PTX_F64);
  if (how->approximated == exp2 || how->approximated == tanh) types |= HALF_TYPES;
  return finish_float_operation(decoder, how, types);
}

#define APPROXIMATION(name, exact) \
  {name, decode_approximation, &(const FloatOperation){.function = approximate, .sources = 1, .approximated = exact}}

const Opcode approximate_opcodes[] = {
    APPROXIMATION("rcp", reciprocal),
    APPROXIMATION("sqrt", sqrt),
    APPROXIMATION("rsqrt", reciprocal_root),
    APPROXIMATION("sin", sin),
    APPROXIMATION("cos", cos),
    APPROXIMATION("lg2", log2),
    APPROXIMATION("ex2", exp2),
    APPROXIMATION("tanh", tanh),
    {"div", decode_approximation, &(const FloatOperation){.function = divide_approximately, .sources = 2}},
    {"div", decode_approximation, &(const FloatOperation){.function = divide_full, .sources = 2}},
    {0},
};
