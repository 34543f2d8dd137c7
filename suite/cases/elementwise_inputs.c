// Uniform bits seldom tell two similar instructions apart. So each random operand comes from one of several
// generators, which aim at where they differ: powers of two, rounding ties, the limits of the result's type,
// multiples of a divisor, cancellation, and the neighbours of another operand or of a constant.
#include "suite/cases/elementwise_inputs.h"

#include "suite/cases/quarter_turns.h"

typedef u128 Generator(const Draw *);
#define ONE_OF(draw, ...) one_of(draw, (Generator *[]){__VA_ARGS__}, COUNT_OF(((Generator *[]){__VA_ARGS__})))

static const uint8_t count_edges[] = {0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65};

u128 fitted(OperandKind kind, u128 bits) {
  if (!is_float(kind.type)) return wrapped(kind.bits, type_info[kind.type].kind == KIND_SIGNED, bits);
  const TypeInfo *info = &type_info[kind.type];
  return wrapped(1 + info->exponent_bits + info->fraction_bits + info->padding_bits, false, bits);
}

size_t operand_edge_count(OperandKind kind) {
  return kind.style == STYLE_COUNT ? COUNT_OF(count_edges) : edge_count(kind.type);
}

u128 operand_edge(OperandKind kind, size_t index) {
  index %= operand_edge_count(kind);
  if (kind.style == STYLE_COUNT) return count_edges[index];
  if ((int)kind.bits == type_info[kind.type].bits) return fitted(kind, edge_bits(kind.type, index));
  // A width with no type of its own takes the edges of a byte, each of whose bits stands for a run of bits.
  const unsigned run_ends[8] = {
      1, 2, kind.bits / 2 - 1, kind.bits / 2, kind.bits / 2 + 1, kind.bits - 2, kind.bits - 1, kind.bits};
  uint64_t pattern = edge_bits(TYPE_u8, index);
  u128 edge = 0;
  for (unsigned bit = 0, run = 0; bit < kind.bits; bit++) {
    while (bit >= run_ends[run]) run++;
    edge |= (u128)(pattern >> run & 1) << bit;
  }
  return fitted(kind, edge);
}

static u128 one_of(const Draw *draw, Generator *const *generators, size_t count) {
  return generators[random_below(draw->random, count)](draw);
}

static bool coin(const Draw *draw) { return random_bits(draw->random) & 1; }
static u128 nudged(const Draw *draw, u128 bits) { return bits + (u128)random_between(draw->random, -1, 1); }
static u128 either_sign(const Draw *draw, u128 value) { return coin(draw) ? -value : value; }

static u128 any_edge(const Draw *draw) { return operand_edge(draw->kind, random_bits(draw->random)); }

static u128 any_bits(const Draw *draw) {
  u128 high = random_bits(draw->random);
  return high << 64 | random_bits(draw->random);
}

static u128 of_length(const Draw *draw, unsigned length) { return (any_bits(draw) | (u128)1 << 127) >> (128 - length); }
static unsigned any_position(const Draw *draw) { return random_below(draw->random, draw->kind.bits); }

static u128 any_length(const Draw *draw) { return either_sign(draw, of_length(draw, 1 + any_position(draw))); }
static u128 small_integer(const Draw *draw) { return (u128)random_between(draw->random, -3, 5); }
static u128 near_power(const Draw *draw) { return nudged(draw, either_sign(draw, (u128)1 << any_position(draw))); }
static u128 near_related(const Draw *draw) { return nudged(draw, either_sign(draw, draw->related[coin(draw)])); }

static u128 near_multiple_or_tie(const Draw *draw) {
  if (!is_float(draw->result)) return nudged(draw, draw->related[0] * any_length(draw));
  unsigned length = type_info[draw->result].fraction_bits + 2;
  if (length >= draw->kind.bits) return any_length(draw);
  u128 tie = of_length(draw, length) | 1;
  return nudged(draw, either_sign(draw, tie << random_below(draw->random, draw->kind.bits - length + 1)));
}

// Long division guesses each digit of a quotient from the leading ones, and has to correct that guess where the digits
// are at their limits.
static u128 extreme_digits(const Draw *draw) {
  static const uint32_t digits[] = {0, 1, INT32_MAX, 1U << 31, (1U << 31) + 1, UINT32_MAX - 1, UINT32_MAX, UINT32_MAX};
  u128 bits = 0;
  for (int i = 0; i < 4; i++) {
    uint32_t any = (uint32_t)random_bits(draw->random);
    bits = bits << 32 | (random_below(draw->random, 4) ? digits[any % COUNT_OF(digits)] : any);
  }
  unsigned dropped = any_position(draw);
  return bits >> (128 - draw->kind.bits) >> (coin(draw) ? dropped : dropped / 32 * 32);
}

// A multiple of the previous operand that does not overflow, or the number below it.
static u128 exact_dividend(const Draw *draw) {
  u128 divisor = draw->related[0], quotient = extreme_digits(draw);
  if (!divisor) return quotient;
  u128 largest = (~(u128)0 >> (128 - draw->kind.bits + (type_info[draw->kind.type].kind == KIND_SIGNED))) / divisor;
  while (quotient > largest) quotient >>= 1;
  return quotient * divisor - coin(draw);
}

static u128 any_count(const Draw *draw) {
  static const uint64_t limits[] = {9, 17, 34, 34, 66, 66, 132, 300, UINT64_C(1) << 32};
  uint64_t count = random_below(draw->random, limits[random_below(draw->random, COUNT_OF(limits))]);
  // Half of the huge counts look small in their low half, so that a truncated count is not clamped like the whole.
  return count & 0x8000 ? count & 0xffff001f : count;
}

static u128 signed_float(const Draw *draw, double value) {
  return number_bits(draw->kind.type, coin(draw) ? -value : value);
}

static double related_value(const Draw *draw, int which) { return number_value(draw->kind.type, draw->related[which]); }

static u128 near_one(const Draw *draw) { return random_float(draw->random, draw->kind.type, -3, 2); }
static u128 moderate(const Draw *draw) { return random_float(draw->random, draw->kind.type, -12, 12); }

static u128 short_float(const Draw *draw) { return signed_float(draw, (double)random_below(draw->random, 33) / 4); }

static u128 tiny(const Draw *draw) {
  int lowest_normal = ilogb(smallest_normal(draw->kind.type));
  return random_float(draw->random, draw->kind.type, lowest_normal - 4, lowest_normal + 2);
}

static u128 near_related_float(const Draw *draw) {
  return nudged(draw, signed_float(draw, related_value(draw, coin(draw))));
}

// What makes a sum with the previous operand a tie, or cancels the product of the previous two.
static u128 awkward_addend(const Draw *draw) {
  double previous = related_value(draw, 0);
  if (coin(draw)) return signed_float(draw, previous * related_value(draw, 1));
  return nudged(draw, signed_float(draw, unit_in_last_place(draw->kind.type, previous) / 2));
}

static u128 near_integer_limit(const Draw *draw) {
  static const int exponents[] = {0, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127};
  return nudged(draw, signed_float(draw, ldexp(1, exponents[random_below(draw->random, COUNT_OF(exponents))])));
}

// Halfway between two values of a narrower result, or else between two integers.
static u128 near_tie(const Draw *draw) {
  double tie;
  if (is_float(draw->result) && draw->result != draw->kind.type) {
    double value = fabs(number_value(draw->result, random_or_edge(draw->random, draw->result)));
    tie = value + unit_in_last_place(draw->result, value) / 2;
  } else {
    tie = (double)of_length(draw, 1 + random_below(draw->random, draw->kind.bits)) / 2;
  }
  return nudged(draw, signed_float(draw, tie));
}

static u128 up_to_thousands(const Draw *draw) { return random_float(draw->random, draw->kind.type, 1, 10); }
static u128 far_from_one(const Draw *draw) { return random_float(draw->random, draw->kind.type, -70, 70); }

// Where inverse functions have their poles and logarithms their zeros, at every distance.
static u128 beside_one_or_two(const Draw *draw) {
  Type type = draw->kind.type;
  double distance = number_value(type, random_float(draw->random, type, -type_info[type].fraction_bits, -1));
  return signed_float(draw, (double)random_between(draw->random, 1, 2) + distance);
}

// Where 2^x, e^x, 10^x, e^(x^2) or e^(x^2 / 2) is about to overflow, or its reciprocal is subnormal.
static u128 near_exponential_limit(const Draw *draw) {
  Type type = draw->kind.type;
  double beyond = (double)random_between(draw->random, -4000, 1000L * type_info[type].fraction_bits) / 1000;
  double power = ilogb(largest_finite(type)) + (coin(draw) ? beyond : fmod(beyond, 2));
  const double arguments[] = {power, power * M_LN2, power * M_LN2 / M_LN10, sqrt(power * M_LN2),
                              sqrt(2 * power * M_LN2)};
  return signed_float(draw, arguments[random_below(draw->random, COUNT_OF(arguments))]);
}

static unsigned precision(const Draw *draw) { return type_info[draw->kind.type].fraction_bits + 1; }
static unsigned any_precision(const Draw *draw) { return 1 + random_below(draw->random, precision(draw)); }
static double any_significand(const Draw *draw) { return (double)of_length(draw, any_precision(draw)); }

// Half of these are where libraries change from one way of reducing an angle to the next.
static u128 near_quarter_turn(const Draw *draw) {
  int highest = coin(draw) ? 40 : ilogb(largest_finite(draw->kind.type));
  unsigned bits = coin(draw) ? precision(draw) : any_precision(draw);
  int exponent = (int)random_between(draw->random, 1, highest) - (int)bits;
  return signed_float(draw, ldexp((double)nearest_to_quarter_turn(exponent, bits), exponent));
}

static u128 large_angle(const Draw *draw) { return random_float(draw->random, draw->kind.type, 10, 40); }

static u128 subnormal(const Draw *draw) {
  return signed_float(draw, any_significand(draw) * unit_in_last_place(draw->kind.type, 0));
}

// Poles, zeros and changes of sign lie at integers and at their halves.
static u128 near_half_integer(const Draw *draw) {
  double half_integer = (coin(draw) ? any_significand(draw) : (double)random_below(draw->random, 400)) / 2;
  return nudged(draw, signed_float(draw, half_integer));
}

static u128 near_power_of_two(const Draw *draw) {
  int highest = ilogb(largest_finite(draw->kind.type));
  return nudged(draw, signed_float(draw, ldexp(1, (int)random_between(draw->random, -highest, highest))));
}

// Where 2^x, e^x or 10^x is in the last binade, so that its scale factor alone would overflow.
static u128 before_overflow(const Draw *draw) {
  static const double scales[] = {1, M_LN2, M_LN2 / M_LN10};
  double power = ilogb(largest_finite(draw->kind.type)) + (double)random_below(draw->random, 1000) / 1000;
  return signed_float(draw, power * scales[random_below(draw->random, COUNT_OF(scales))]);
}

// Where a remainder is about to wrap around, or to change its sign.
static u128 near_multiple_float(const Draw *draw) {
  double half = related_value(draw, 0) / 2;
  return half == 0 ? moderate(draw) : nudged(draw, signed_float(draw, half * any_significand(draw)));
}

// One bit away from a tie between two of the result's subnormals, or of its largest values, or on it.
static u128 near_outer_tie(const Draw *draw) {
  Type type = draw->result;
  double steps = (double)of_length(draw, 1 + random_below(draw->random, type_info[type].fraction_bits + 2)) - 0.5;
  double top = largest_finite(type), top_step = unit_in_last_place(type, top);
  double tie = random_below(draw->random, 4) ? steps * unit_in_last_place(type, 0) : top + (1 - steps) * top_step;
  u128 distance = coin(draw) ? 0 : either_sign(draw, (u128)1 << random_below(draw->random, precision(draw) - 1));
  return signed_float(draw, tie) + distance;
}

// A NaN as f16 and a number as bf16. The two formats order all other patterns alike.
static u128 ambiguous_half(const Draw *draw) { return any_bits(draw) | 0x7c00; }
static u128 same_as_related(const Draw *draw) { return draw->related[0]; }

static u128 hard_float(const Draw *draw) {
  if (is_float(draw->result) && type_info[draw->result].fraction_bits + 1 < (int)precision(draw))
    return ONE_OF(draw, near_tie, near_outer_tie);
  if (draw->kind.bits <= 16)
    return ONE_OF(draw, any_bits, subnormal, near_half_integer, near_multiple_float, ambiguous_half, same_as_related);
  return ONE_OF(draw, near_quarter_turn, near_quarter_turn, large_angle, subnormal, near_half_integer,
                near_power_of_two, near_multiple_float, near_multiple_float, any_edge, before_overflow);
}

static u128 aimed_float(const Draw *draw) {
  if (draw->aim == AIM_HARD) return hard_float(draw);
  if (draw->aim == AIM_SURVEY)
    return ONE_OF(draw, near_one, up_to_thousands, far_from_one, beside_one_or_two, near_exponential_limit);
  return ONE_OF(draw, any_edge, any_bits, near_one, near_one, moderate, moderate, short_float, tiny, near_related_float,
                awkward_addend, near_integer_limit, near_tie, near_tie);
}

static u128 aimed_integer(const Draw *draw) {
  if (draw->aim == AIM_HARD) return ONE_OF(draw, extreme_digits, exact_dividend, exact_dividend, near_multiple_or_tie);
  return ONE_OF(draw, any_edge, any_bits, any_bits, any_length, any_length, small_integer, near_power, near_related,
                near_multiple_or_tie);
}

bool suits_fast_math(Type type, double value) {
  if (value == 0) return !signbit(value);
  return fabs(value) >= fmax(smallest_normal(type), 0x1p-30) && fabs(value) <= 0x1p30;
}

static u128 draw_float(const Draw *draw) {
  u128 bits;
  do bits = fitted(draw->kind, draw->is_short ? short_float(draw) : aimed_float(draw));
  while (draw->fast_math && !suits_fast_math(draw->kind.type, number_value(draw->kind.type, bits)));
  return bits;
}

u128 draw_operand(const Draw *draw) {
  if (is_float(draw->kind.type)) return draw_float(draw);
  if (draw->kind.style == STYLE_COUNT) return any_count(draw);
  return fitted(draw->kind, draw->is_short ? small_integer(draw) : aimed_integer(draw));
}
