// The approximate instructions. The manual gives only a bound on their error, so the hardware's tables are not
// modelled: each result is computed in double, and then rounded. Most are made a little worse, within their bounds, so
// that a compiler does not pass by using one where the exact instruction or the library's function is due.
#include "executor/ptx/arithmetic/float.h"

#include <float.h>
#include <math.h>

// The upper word of an f64, which is all that rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write.
static const SoftFormat upper_word = {11, 20, 32, SOFT_IEEE};

// It leans upwards, as an H100's does, by up to 1/16 ulp, so one f32 result in 23 is not the nearest. It must not be
// truncated: nvcc's 128-bit division needs more of it than the manual's bound.
static double reciprocal(double value) { return (1 + 0x1p-28) / value; }
static double reciprocal_root(double value) { return (double)(1 / sqrtl(value)); }

// As the hardware does, these first express the angle in turns, as a float.
static double reduced(double angle) { return 2 * M_PI * fmod((float)(angle / (2 * M_PI)), 1); }
static double sine(double angle) { return sin(reduced(angle)); }
static double cosine(double angle) { return cos(reduced(angle)); }

// Near 1 its error is absolute.
static double logarithm(double value) { return rint(log2(value) * 0x1p24) / 0x1p24; }

// It keeps 13 bits. A subnormal number passes through.
static double hyperbolic_tangent(double value) {
  int exponent = 0;
  double fraction = frexp(tanh(value), &exponent);
  return fabs(value) < FLT_MIN ? value : ldexp(rint(ldexp(fraction, 13)), exponent - 13);
}

static uint64_t approximate(const FloatOperation *how, const uint64_t *sources) {
  const SoftFormat *format = how->type.format == &soft_f64 && how->clamps.flushes ? &upper_word : how->type.format;
  double value = how->approximated(soft_to_double(format, sources[0]));
  return soft_from_double(format, value, how->approximated == sqrt ? SOFT_TOWARD_ZERO : SOFT_NEAREST_EVEN);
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
  if (how->approximated == exp2 || how->approximated == hyperbolic_tangent) types |= HALF_TYPES;
  return finish_float_operation(decoder, how, types);
}

#define APPROXIMATION(name, exact) \
  {name, decode_approximation, &(const FloatOperation){.function = approximate, .sources = 1, .approximated = exact}}

const Opcode approximate_opcodes[] = {
    APPROXIMATION("rcp", reciprocal),
    APPROXIMATION("sqrt", sqrt),
    APPROXIMATION("rsqrt", reciprocal_root),
    APPROXIMATION("sin", sine),
    APPROXIMATION("cos", cosine),
    APPROXIMATION("lg2", logarithm),
    APPROXIMATION("ex2", exp2),
    APPROXIMATION("tanh", hyperbolic_tangent),
    {"div", decode_approximation, &(const FloatOperation){.function = divide_approximately, .sources = 2}},
    {"div", decode_approximation, &(const FloatOperation){.function = divide_full, .sources = 2}},
    {0},
};
