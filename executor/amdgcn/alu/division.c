// The three helpers around the Newton-Raphson steps of a division. v_div_scale moves the operands away from the ends
// of the range, v_div_fmas takes the last step and undoes that, and v_div_fixup deals with the special cases.
//
// The ISA manual's pseudocode does not divide as printed, so this departs from it in three places, each marked.
#include "executor/amdgcn/alu/alu.h"

// In all but v_div_fmas, the sources are these.
enum { SUBJECT, DENOMINATOR, NUMERATOR };

static const SoftFormat *format_of(const Lane *lane) { return gcn_types[lane->form->result].format; }
static int bias_of(const Lane *lane) { return (int)ones(format_of(lane)->exponent_bits - 1); }
static int scale_of(const Lane *lane) { return lane->form->result == F64 ? 128 : 64; }

static int exponent_field(const Lane *lane, uint64_t bits) {
  return (int)(bits >> format_of(lane)->fraction_bits & ones(format_of(lane)->exponent_bits));
}

static int exponent_gap(const Lane *lane) {
  return exponent_field(lane, lane->in[NUMERATOR]) - exponent_field(lane, lane->in[DENOMINATOR]);
}

static bool quotient_is_tiny(const Lane *lane, SoftNumber numerator) {
  SoftNumber quotient = soft_divide(numerator, gcn_real(lane, DENOMINATOR));
  return exponent_field(lane, soft_encode(format_of(lane), quotient, SOFT_TOWARD_ZERO)) == 0;
}

// In which direction each operand is scaled. Where they differ, the quotient must be scaled back.
typedef struct {
  int numerator, denominator;
} Scaling;

static Scaling choose_scaling(const Lane *lane) {
  bool is_double = lane->form->result == F64;
  if (exponent_gap(lane) >= (is_double ? 768 : 96)) return (Scaling){0, 1};
  if (soft_is_subnormal(format_of(lane), lane->in[DENOMINATOR])) return (Scaling){1, 1};
  bool tiny = quotient_is_tiny(lane, gcn_real(lane, NUMERATOR));
  if (quotient_is_tiny(lane, soft_from_integer(1))) return (Scaling){tiny ? 0 : -1, -1}; // printed: up, if tiny
  if (tiny) return (Scaling){1, 0};
  bool tiny_numerator = exponent_field(lane, lane->in[NUMERATOR]) <= (is_double ? 53 : 23);
  return (Scaling){tiny_numerator, tiny_numerator};
}

static Int128 scale_operand(const Lane *lane) {
  if (soft_is_zero(gcn_real(lane, NUMERATOR)) || soft_is_zero(gcn_real(lane, DENOMINATOR)))
    return gcn_rounded(lane, (SoftNumber){.kind = SOFT_NAN});
  Scaling scaling = choose_scaling(lane);
  SoftNumber subject = gcn_real(lane, SUBJECT);
  subject.exponent +=
      scale_of(lane) * (lane->in[SUBJECT] == lane->in[DENOMINATOR] ? scaling.denominator : scaling.numerator);
  return gcn_rounded(lane, subject) | (Int128)(scaling.numerator != scaling.denominator)
                                          << gcn_types[lane->form->result].bits;
}

// The addend is the quotient so far, so it shows which way to scale. Printed: always up, by half as much.
static Int128 last_step(const Lane *lane) {
  Lane unflushed = *lane; // only the result follows the subnormal mode
  unflushed.mode |= MODE_KEEPS_SUBNORMALS;
  SoftNumber sum = gcn_fused_sum(&unflushed);
  if (lane->in[3]) sum.exponent += exponent_field(lane, lane->in[2]) > bias_of(lane) ? scale_of(lane) : -scale_of(lane);
  return gcn_rounded(lane, sum);
}

// A NaN comes from the numerator if it can, and never from the quotient so far.
static Int128 divide_specials(const Lane *lane) {
  Lane operands = *lane;
  operands.in[SUBJECT] = lane->in[NUMERATOR];
  return gcn_rounded(&operands, soft_divide(gcn_real(lane, NUMERATOR), gcn_real(lane, DENOMINATOR)));
}

static Int128 fix_up(const Lane *lane) {
  SoftNumber quotient = gcn_real(lane, SUBJECT), numerator = gcn_real(lane, NUMERATOR),
             denominator = gcn_real(lane, DENOMINATOR);
  if (numerator.kind != SOFT_FINITE || denominator.kind != SOFT_FINITE || soft_is_zero(numerator) ||
      soft_is_zero(denominator))
    return divide_specials(lane);
  if (exponent_gap(lane) < -bias_of(lane) - format_of(lane)->fraction_bits)
    quotient = soft_from_integer(0);
  else if (quotient.kind == SOFT_NAN) // the steps overflowed; printed as a test of the denominator
    quotient.kind = SOFT_INFINITE;
  quotient.negative = numerator.negative != denominator.negative;
  return gcn_rounded(lane, quotient);
}

static const Form forms[] = {
    {FORM("v_div_scale_f32", scale_operand, F32, F32, F32, F32), WRITES_MASK},
    {FORM("v_div_scale_f64", scale_operand, F64, F64, F64, F64), WRITES_MASK},
    {FORM("v_div_fmas_f32", last_step, F32, F32, F32, F32, BIT), READS_VCC},
    {FORM("v_div_fmas_f64", last_step, F64, F64, F64, F64, BIT), READS_VCC},
    {FORM("v_div_fixup_f16", fix_up, F16, F16, F16, F16), KEEPS_HALF},
    {FORM("v_div_fixup_f32", fix_up, F32, F32, F32, F32)},
    {FORM("v_div_fixup_f64", fix_up, F64, F64, F64, F64)},
};

DEFINE_FORM_TABLE(gcn_find_division_form, forms)
