// Integer arithmetic: sums, products, quotients, extremes and dot products.
#include "executor/ptx/arithmetic/integer.h"

#define PAIR_TYPES (TYPES(PTX_U16X2) | TYPES(PTX_S16X2))
#define NARROW_TYPES (WORD_TYPES | TYPES(PTX_U16) | TYPES(PTX_S16))

Handler *decode_integer_form(Decoder *decoder) {
  const IntegerForm *form = decoder->data;
  for (size_t i = 0; i < COUNT_OF(form->modifiers) && form->modifiers[i]; i++)
    require_modifier(decoder, form->modifiers[i]);
  PtxType type = take_type(decoder, form->types);
  *(IntegerType *)new_details(decoder, sizeof(IntegerType)) = integer_type(type);
  // A shift count or the addend of mad.wide may be wider than the type. Only a .b type takes a float literal.
  take_operands(decoder, type == PTX_B32 ? type : PTX_B64, form->sources);
  return form->run;
}

static uint64_t minimum(IntegerType type, uint64_t a, uint64_t b) {
  return integer_rank(type, a) < integer_rank(type, b) ? a : b;
}

static uint64_t maximum(IntegerType type, uint64_t a, uint64_t b) {
  return integer_rank(type, a) < integer_rank(type, b) ? b : a;
}

static uint64_t relu(IntegerType type, uint64_t a) { return a & type.sign ? 0 : a; }
static uint64_t pack_halves(uint64_t low, uint64_t high) { return (low & 0xffff) | high << 16; }

// The manual leaves division by zero unspecified. The hardware gives all ones.
static uint64_t divide(IntegerType type, uint64_t a, uint64_t b, bool remainder) {
  uint64_t dividend = extend(type, a), divisor = extend(type, b);
  if (divisor == 0) return UINT64_MAX;
  if (!type.sign) return remainder ? dividend % divisor : dividend / divisor;
  if (divisor == UINT64_MAX) return remainder ? 0 : -dividend; // the host would trap on the lowest value
  return remainder ? (int64_t)dividend % (int64_t)divisor : (int64_t)dividend / (int64_t)divisor;
}

static uint64_t multiply_24(IntegerType type, uint64_t a, uint64_t b) {
  IntegerType narrow = sized_integer(24, type.sign);
  return extend(narrow, a) * extend(narrow, b);
}

static uint64_t add_saturating(IntegerType type, uint64_t a, uint64_t b) {
  return saturate_integer(type, integer_of(type, a) + integer_of(type, b));
}

VECTOR_HANDLER(run_add, IntegerType, a + b)
VECTOR_HANDLER(run_sub, IntegerType, a - b)
VECTOR_HANDLER(run_neg, IntegerType, -a)
VECTOR_HANDLER(run_abs, IntegerType, (a & how->sign) ? -a : a)
VECTOR_HANDLER(run_min, IntegerType, minimum(*how, a, b))
VECTOR_HANDLER(run_max, IntegerType, maximum(*how, a, b))
VECTOR_HANDLER(run_mul_lo, IntegerType, (a * b))
VECTOR_HANDLER(run_mad_lo, IntegerType, (a * b) + c)
VECTOR_HANDLER(run_mul_wide, IntegerType, extend(*how, a) * extend(*how, b))
VECTOR_HANDLER(run_mad_wide, IntegerType, extend(*how, a) * extend(*how, b) + c)
VECTOR_HANDLER(run_mul_hi_narrow, IntegerType, extend(*how, a) * extend(*how, b) >> how->bits)
SCALAR_HANDLER(run_mul_hi, IntegerType, multiply_high(*how, a, b))
SCALAR_HANDLER(run_mad_hi, IntegerType, multiply_high(*how, a, b) + c)
SCALAR_HANDLER(run_div, IntegerType, divide(*how, a, b, false))
SCALAR_HANDLER(run_rem, IntegerType, divide(*how, a, b, true))
SCALAR_HANDLER(run_sad, IntegerType, maximum(*how, a, b) - minimum(*how, a, b) + c)

SCALAR_HANDLER(run_add_sat, IntegerType, add_saturating(*how, a, b))
SCALAR_HANDLER(run_sub_sat, IntegerType, saturate_integer(*how, integer_of(*how, a) - integer_of(*how, b)))
SCALAR_HANDLER(run_mad_hi_sat, IntegerType, add_saturating(*how, multiply_high(*how, a, b), c))
SCALAR_HANDLER(run_min_relu, IntegerType, relu(*how, minimum(*how, a, b)))
SCALAR_HANDLER(run_max_relu, IntegerType, relu(*how, maximum(*how, a, b)))

SCALAR_HANDLER(run_mul24_lo, IntegerType, multiply_24(*how, a, b))
SCALAR_HANDLER(run_mul24_hi, IntegerType, multiply_24(*how, a, b) >> 16)
SCALAR_HANDLER(run_mad24_lo, IntegerType, multiply_24(*how, a, b) + c)
SCALAR_HANDLER(run_mad24_hi, IntegerType, (multiply_24(*how, a, b) >> 16) + c)
SCALAR_HANDLER(run_mad24_hi_sat, IntegerType, add_saturating(*how, multiply_24(*how, a, b) >> 16, c))

#define ON_HALVES(function, finish) \
  pack_halves(finish(*how, function(*how, a, b)), finish(*how, function(*how, a >> 16, b >> 16)))
SCALAR_HANDLER(run_add_pair, IntegerType, pack_halves(a + b, (a >> 16) + (b >> 16)))
SCALAR_HANDLER(run_min_pair, IntegerType, ON_HALVES(minimum, extend))
SCALAR_HANDLER(run_max_pair, IntegerType, ON_HALVES(maximum, extend))
SCALAR_HANDLER(run_min_relu_pair, IntegerType, ON_HALVES(minimum, relu))
SCALAR_HANDLER(run_max_relu_pair, IntegerType, ON_HALVES(maximum, relu))

typedef struct {
  IntegerType a, b; // of the parts
  unsigned first_byte;
} DotProduct;

static uint64_t dot_product(const DotProduct *how, uint64_t a, uint64_t b, uint64_t sum) {
  for (unsigned i = 0; i * how->a.bits < 32; i++)
    sum += extend(how->a, a >> i * how->a.bits) * extend(how->b, b >> 8 * (how->first_byte + i));
  return sum;
}

SCALAR_HANDLER(run_dot_product, DotProduct, dot_product(how, a, b, c))

static Handler *decode_dot_product(Decoder *decoder, unsigned a_bits, unsigned first_byte) {
  DotProduct *how = new_details(decoder, sizeof *how);
  how->a = sized_integer(a_bits, take_type(decoder, WORD_TYPES) == PTX_S32);
  how->b = sized_integer(8, take_type(decoder, WORD_TYPES) == PTX_S32);
  how->first_byte = first_byte;
  take_operands(decoder, PTX_B32, 3);
  return run_dot_product;
}

static Handler *decode_dp4a(Decoder *decoder) { return decode_dot_product(decoder, 8, 0); }
static Handler *decode_dp2a(Decoder *decoder) {
  return decode_dot_product(decoder, 16, 2 * require_choice(decoder, "lo|hi"));
}

const Opcode integer_opcodes[] = {
    INTEGER_FORM("add", INTEGER_TYPES, 2, run_add, NULL),
    INTEGER_FORM("add", TYPES(PTX_S32), 2, run_add_sat, "sat"),
    INTEGER_FORM("add", PAIR_TYPES, 2, run_add_pair, NULL),
    INTEGER_FORM("sub", INTEGER_TYPES, 2, run_sub, NULL),
    INTEGER_FORM("sub", TYPES(PTX_S32), 2, run_sub_sat, "sat"),
    INTEGER_FORM("neg", SIGNED_TYPES, 1, run_neg, NULL),
    INTEGER_FORM("abs", SIGNED_TYPES, 1, run_abs, NULL),
    INTEGER_FORM("mul", INTEGER_TYPES, 2, run_mul_lo, "lo"),
    INTEGER_FORM("mul", NARROW_TYPES, 2, run_mul_wide, "wide"),
    INTEGER_FORM("mul", NARROW_TYPES, 2, run_mul_hi_narrow, "hi"),
    INTEGER_FORM("mul", INTEGER_TYPES, 2, run_mul_hi, "hi"),
    INTEGER_FORM("mad", INTEGER_TYPES, 3, run_mad_lo, "lo"),
    INTEGER_FORM("mad", NARROW_TYPES, 3, run_mad_wide, "wide"),
    INTEGER_FORM("mad", INTEGER_TYPES, 3, run_mad_hi, "hi"),
    INTEGER_FORM("mad", TYPES(PTX_S32), 3, run_mad_hi_sat, "hi", "sat"),
    INTEGER_FORM("mul24", WORD_TYPES, 2, run_mul24_lo, "lo"),
    INTEGER_FORM("mul24", WORD_TYPES, 2, run_mul24_hi, "hi"),
    INTEGER_FORM("mad24", WORD_TYPES, 3, run_mad24_lo, "lo"),
    INTEGER_FORM("mad24", WORD_TYPES, 3, run_mad24_hi, "hi"),
    INTEGER_FORM("mad24", TYPES(PTX_S32), 3, run_mad24_hi_sat, "hi", "sat"),
    INTEGER_FORM("div", INTEGER_TYPES, 2, run_div, NULL),
    INTEGER_FORM("rem", INTEGER_TYPES, 2, run_rem, NULL),
    INTEGER_FORM("sad", INTEGER_TYPES, 3, run_sad, NULL),
    INTEGER_FORM("min", INTEGER_TYPES, 2, run_min, NULL),
    INTEGER_FORM("min", PAIR_TYPES, 2, run_min_pair, NULL),
    INTEGER_FORM("min", TYPES(PTX_S32), 2, run_min_relu, "relu"),
    INTEGER_FORM("min", TYPES(PTX_S16X2), 2, run_min_relu_pair, "relu"),
    INTEGER_FORM("max", INTEGER_TYPES, 2, run_max, NULL),
    INTEGER_FORM("max", PAIR_TYPES, 2, run_max_pair, NULL),
    INTEGER_FORM("max", TYPES(PTX_S32), 2, run_max_relu, "relu"),
    INTEGER_FORM("max", TYPES(PTX_S16X2), 2, run_max_relu_pair, "relu"),
    {"dp4a", decode_dp4a, NULL},
    {"dp2a", decode_dp2a, NULL},
    {0},
};
