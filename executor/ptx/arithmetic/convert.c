// cvt. There is one decoder for each pairing of integers and floats, and one each for cvt.pack and for the ue8m0
// scale factors. The destination register may be wider than the type, so every result is extended to 64 bits.
#include "executor/ptx/arithmetic/float_type.h"
#include "executor/ptx/arithmetic/integer.h"

#define CONVERTIBLE_INTEGERS (INTEGER_TYPES | TYPES(PTX_U8) | TYPES(PTX_S8))
#define SCALAR_FLOATS (FULL_TYPES | TYPES(PTX_F16) | TYPES(PTX_BF16))
#define TINY_FLOATS (TYPES(PTX_E5M2X2) | TYPES(PTX_E4M3X2) | TYPES(PTX_E3M2X2) | TYPES(PTX_E2M3X2) | TYPES(PTX_E2M1X2))
#define ALL_FLOATS (FULL_TYPES | HALF_TYPES | TINY_FLOATS)
#define INTEGER_ROUNDING_MODES "rni|rzi|rmi|rpi"

typedef struct {
  PtxType name;
  IntegerType integer;
  FloatType floating;
} Side;

typedef struct {
  Side to, from;
  SoftRounding rounding;
  Clamps clamps;
  bool flushes_source, to_integral, stays_finite, stochastic;
} Conversion;

static Side take_side(Decoder *decoder, PtxTypeSet allowed) {
  PtxType type = take_type(decoder, allowed);
  return (Side){type, integer_type(type), float_type(type)};
}

// A packed result whose source is not packed has two sources, for its upper and its lower part.
static Conversion *new_conversion(Decoder *decoder, PtxTypeSet to, PtxTypeSet from) {
  Conversion *how = new_details(decoder, sizeof *how);
  how->to = take_side(decoder, to);
  how->from = take_side(decoder, from);
  bool flushes = take_modifier(decoder, "ftz");
  how->flushes_source = flushes && how->from.name == PTX_F32;
  how->clamps.flushes = flushes && how->to.name == PTX_F32;
  how->clamps.saturates = take_modifier(decoder, "sat");
  take_destination(decoder, how->to.name);
  take_source(decoder, how->from.name);
  if (how->from.name == PTX_F32 && (how->to.floating.parts == 2 || how->to.name == PTX_UE8M0X2))
    take_source(decoder, PTX_F32);
  return how;
}

static SoftNumber source_number(const Conversion *how, uint64_t bits) {
  const SoftFormat *format = how->from.floating.format;
  return soft_decode(format, how->flushes_source ? soft_flush_subnormal(format, bits) : bits);
}

static uint64_t source_part(const Conversion *how, uint64_t a, uint64_t b, unsigned part) {
  if (how->from.floating.parts == 2) return float_part(how->from.floating, a, part);
  return part == 0 && how->to.floating.parts != 1 ? b : a;
}

VECTOR_HANDLER(run_integer_from_integer, Conversion, extend(how->to.integer, extend(how->from.integer, a)))
SCALAR_HANDLER(run_integer_saturated, Conversion, saturate_integer(how->to.integer, integer_of(how->from.integer, a)))

static Handler *decode_integer_from_integer(Decoder *decoder) {
  const Conversion *how = new_conversion(decoder, CONVERTIBLE_INTEGERS, CONVERTIBLE_INTEGERS);
  return how->clamps.saturates ? run_integer_saturated : run_integer_from_integer;
}

static uint64_t integer_from_float(const Conversion *how, uint64_t bits) {
  IntegerType to = how->to.integer;
  SoftNumber number = source_number(how, bits);
  if (number.kind == SOFT_NAN && (how->from.name == PTX_F64 || to.bits == 64))
    return extend(to, UINT64_C(1) << (to.bits - 1));
  return soft_to_integer(number, how->rounding, lowest_integer(to), highest_integer(to));
}

SCALAR_HANDLER(run_integer_from_float, Conversion, integer_from_float(how, a))

static Handler *decode_integer_from_float(Decoder *decoder) {
  new_conversion(decoder, CONVERTIBLE_INTEGERS, SCALAR_FLOATS)->rounding =
      require_choice(decoder, INTEGER_ROUNDING_MODES);
  return run_integer_from_float;
}

static uint64_t encode_result(const Conversion *how, SoftNumber number) {
  const SoftFormat *format = how->to.floating.format;
  uint64_t bits = encode_flushing(how->clamps, format, number, how->rounding);
  return apply_clamps(how->clamps, format, how->stays_finite ? soft_clamp_to_finite(format, bits) : bits);
}

SCALAR_HANDLER(run_float_from_integer, Conversion,
               encode_result(how, soft_from_integer(integer_of(how->from.integer, a))))
VECTOR_HANDLER(run_f32_from_integer, Conversion, f32_bits((float)(int64_t)extend(how->from.integer, a)))
VECTOR_HANDLER(run_f64_from_integer, Conversion, f64_bits((double)(int64_t)extend(how->from.integer, a)))

static Handler *decode_float_from_integer(Decoder *decoder) {
  Conversion *how = new_conversion(decoder, SCALAR_FLOATS, CONVERTIBLE_INTEGERS);
  how->rounding = require_choice(decoder, ROUNDING_MODES);
  bool plain = how->rounding == SOFT_NEAREST_EVEN && !how->clamps.saturates && how->from.name != PTX_U64;
  if (plain && how->to.name == PTX_F32) return run_f32_from_integer;
  return plain && how->to.name == PTX_F64 ? run_f64_from_integer : run_float_from_integer;
}

// Conversions to and from f64 keep a NaN's sign and the top of its payload, and make it quiet.
static uint64_t convert_nan_payload(const SoftFormat *to, const SoftFormat *from, uint64_t bits) {
  uint64_t payload = bits << (64 - from->fraction_bits) | UINT64_C(1) << 63;
  return (bits & soft_sign_bit(from) ? soft_sign_bit(to) : 0) | infinity_bits(to) | payload >> (64 - to->fraction_bits);
}

// Adds the random bits below the last place of the result, which is then truncated.
static SoftNumber add_random_bits(const SoftFormat *format, SoftNumber number, uint64_t random) {
  int count = soft_f32.fraction_bits - format->fraction_bits;
  int last_place = soft_decode(format, soft_encode(format, number, SOFT_TOWARD_ZERO)).exponent;
  SoftNumber noise = {random & low_bits(count), last_place - count, SOFT_FINITE, number.negative};
  return soft_round_to_multiple(soft_add(number, noise, SOFT_TOWARD_ZERO), last_place, SOFT_TOWARD_ZERO);
}

static uint64_t float_from_float(const Conversion *how, uint64_t bits, uint64_t random) {
  const SoftFormat *to = how->to.floating.format, *from = how->from.floating.format;
  SoftNumber number = source_number(how, bits);
  if (number.kind == SOFT_NAN && (to == &soft_f64 || from == &soft_f64))
    return apply_clamps(how->clamps, to, convert_nan_payload(to, from, bits));
  if (how->to_integral) number = soft_round_to_multiple(number, 0, how->rounding);
  return encode_result(how, how->stochastic ? add_random_bits(to, number, random) : number);
}

static uint64_t floats_from_floats(const Conversion *how, uint64_t a, uint64_t b, uint64_t random) {
  uint64_t result = 0;
  for (unsigned part = 0; part < how->to.floating.parts; part++)
    result |= float_from_float(how, source_part(how, a, b, part), random >> 16 * part)
              << part * how->to.floating.part_bits;
  return result;
}

VECTOR_HANDLER(run_f32_from_bf16, Conversion, (a & 0xffff) << 16)
SCALAR_HANDLER(run_float_from_float, Conversion, floats_from_floats(how, a, b, c))

static Handler *decode_float_from_float(Decoder *decoder) {
  Conversion *how = new_conversion(decoder, ALL_FLOATS | TYPES(PTX_TF32), ALL_FLOATS);
  int integral = take_choice(decoder, INTEGER_ROUNDING_MODES, -1);
  how->to_integral = integral >= 0;
  how->rounding = how->to_integral ? integral : take_choice(decoder, ROUNDING_MODES "|rna", SOFT_NEAREST_EVEN);
  how->clamps.rectifies = take_modifier(decoder, "relu");
  how->stays_finite = take_modifier(decoder, "satfinite");
  how->stochastic = how->to.floating.part_bits == 16 && take_modifier(decoder, "rs");
  if (how->stochastic) take_source(decoder, PTX_B32);
  bool is_shift = how->to.name == PTX_F32 && how->from.name == PTX_BF16 && !how->clamps.flushes &&
                  !how->clamps.saturates && !how->to_integral;
  return is_shift ? run_f32_from_bf16 : run_float_from_float;
}

// A ue8m0 is 2^(bits - 127), with no sign and no zero; 0xff is NaN.
enum { SCALE_NAN = 0xff, SCALE_BIAS = 127 };

static uint64_t scale_from_float(const Conversion *how, uint64_t bits) {
  uint64_t magnitude = soft_convert(&soft_f32, how->from.floating.format, bits, SOFT_NEAREST_EVEN) & INT32_MAX;
  if (soft_is_nan(&soft_f32, magnitude)) return SCALE_NAN;
  uint64_t scale = magnitude >> 23;
  if (how->rounding == SOFT_UP && magnitude > (scale ? scale << 23 : 1 << 22)) scale++;
  return scale == SCALE_NAN && how->stays_finite ? SCALE_NAN - 1 : scale;
}

static uint64_t bf16_from_scale(uint8_t scale) {
  SoftNumber number = {1, scale - SCALE_BIAS, scale == SCALE_NAN ? SOFT_NAN : SOFT_FINITE, false};
  return soft_encode(&soft_bf16, number, SOFT_NEAREST_EVEN);
}

SCALAR_HANDLER(run_scales_from_floats, Conversion,
               scale_from_float(how, source_part(how, a, b, 1)) << 8 | scale_from_float(how, source_part(how, a, b, 0)))
SCALAR_HANDLER(run_floats_from_scales, Conversion, bf16_from_scale(a >> 8) << 16 | bf16_from_scale(a))

static Handler *decode_scales_from_floats(Decoder *decoder) {
  Conversion *how = new_conversion(decoder, TYPES(PTX_UE8M0X2), TYPES(PTX_F32) | TYPES(PTX_BF16X2));
  how->rounding = require_choice(decoder, "rz|rp") ? SOFT_UP : SOFT_TOWARD_ZERO;
  how->stays_finite = take_modifier(decoder, "satfinite");
  return run_scales_from_floats;
}

static Handler *decode_floats_from_scales(Decoder *decoder) {
  new_conversion(decoder, TYPES(PTX_BF16X2), TYPES(PTX_UE8M0X2));
  require_modifier(decoder, "rn");
  return run_floats_from_scales;
}

static uint64_t narrow_word(IntegerType type, uint64_t word) {
  return saturate_integer(type, (int32_t)word) & type.mask;
}

SCALAR_HANDLER(run_pack, IntegerType, (c << how->bits | narrow_word(*how, a)) << how->bits | narrow_word(*how, b))

static Handler *decode_pack(Decoder *decoder) {
  const PtxTypeSet types = TYPES(PTX_U2) | TYPES(PTX_S2) | TYPES(PTX_U4) | TYPES(PTX_S4) | TYPES(PTX_U8) |
                           TYPES(PTX_S8) | TYPES(PTX_U16) | TYPES(PTX_S16);
  require_modifier(decoder, "pack");
  require_modifier(decoder, "sat");
  IntegerType *type = new_details(decoder, sizeof *type);
  *type = integer_type(take_type(decoder, types));
  take_operands(decoder, take_type(decoder, TYPES(PTX_S32)), 2);
  if (type->bits < 16) take_source(decoder, take_type(decoder, TYPES(PTX_B32)));
  return run_pack;
}

const Opcode convert_opcodes[] = {
    {"cvt", decode_integer_from_integer, NULL},
    {"cvt", decode_float_from_integer, NULL},
    {"cvt", decode_integer_from_float, NULL},
    {"cvt", decode_float_from_float, NULL},
    {"cvt", decode_scales_from_floats, NULL},
    {"cvt", decode_floats_from_scales, NULL},
    {"cvt", decode_pack, NULL},
    {0},
};
