// Comparison, classification and selection. Floats are compared as sign-and-magnitude integers, so one loop serves
// every format.
#include "executor/ptx/arithmetic/float_type.h"
#include "executor/ptx/arithmetic/integer.h"
#include "executor/ptx/arithmetic/logic.h"
#include "executor/ptx/arithmetic/relation.h"

#define SELECTABLE_TYPES (INTEGER_TYPES | BIT_TYPES | FULL_TYPES)

typedef struct {
  unsigned relation;
  BooleanOperator combine;
  IntegerType integer;
  FloatType floating;
  uint64_t smallest_nonzero; // magnitude: that of the first normal number under .ftz
  LaneMask inversion;        // for an INTEGER_SETP_HANDLER: all lanes where it gives the opposite
  uint64_t truth;            // what set writes
} Comparison;

unsigned take_comparison(Decoder *decoder) {
  // The first 14 are in the order of their sets of outcomes.
  static const char operators[] = "lt|eq|le|gt|ne|ge|num|nan|ltu|equ|leu|gtu|neu|geu|lo|ls|hi|hs";
  static const unsigned unsigned_spellings[] = {IS_LESS, IS_LESS | IS_EQUAL, IS_GREATER, IS_GREATER | IS_EQUAL};
  int index = require_choice(decoder, operators);
  return index < 14 ? (unsigned)index + 1 : unsigned_spellings[index - 14];
}

static LaneMask lanes_in_relation(unsigned relation, LaneMask less, LaneMask greater, LaneMask unordered) {
  LaneMask ordered = (relation & IS_LESS ? less : 0) | (relation & IS_GREATER ? greater : 0) |
                     (relation & IS_EQUAL ? ~(less | greater) : 0);
  return (ordered & ~unordered) | (relation & IS_UNORDERED ? unordered : 0);
}

static LaneMask lane_if(int lane, bool condition) { return lane_bit[lane] & -(LaneMask)condition; }

VECTORIZED __attribute__((flatten)) static LaneMask compare_integers(const Comparison *how, const uint64_t *a,
                                                                     const uint64_t *b) {
  LaneMask less = 0, greater = 0;
  FOR_ALL_LANES(lane) {
    uint64_t left = integer_rank(how->integer, a[lane]), right = integer_rank(how->integer, b[lane]);
    less |= lane_if(lane, left < right);
    greater |= lane_if(lane, left > right);
  }
  return lanes_in_relation(how->relation, less, greater, 0);
}

static int64_t float_rank(uint64_t bits, uint64_t sign, uint64_t smallest_nonzero) {
  int64_t magnitude = bits & (sign - 1);
  magnitude = magnitude < (int64_t)smallest_nonzero ? 0 : magnitude;
  return bits & sign ? -magnitude : magnitude;
}

VECTORIZED __attribute__((flatten)) static LaneMask compare_floats(const Comparison *how, const uint64_t *a,
                                                                   const uint64_t *b, uint64_t shift) {
  uint64_t sign = soft_sign_bit(how->floating.format), infinity = infinity_bits(how->floating.format);
  LaneMask less = 0, greater = 0, unordered = 0;
  FOR_ALL_LANES(lane) {
    uint64_t a_bits = a[lane] >> shift, b_bits = b[lane] >> shift;
    int64_t left = float_rank(a_bits, sign, how->smallest_nonzero);
    int64_t right = float_rank(b_bits, sign, how->smallest_nonzero);
    less |= lane_if(lane, left < right);
    greater |= lane_if(lane, left > right);
    unordered |= lane_if(lane, (a_bits & (sign - 1)) > infinity) | lane_if(lane, (b_bits & (sign - 1)) > infinity);
  }
  return lanes_in_relation(how->relation, less, greater, unordered);
}

static LaneMask compare_rows(const Comparison *how, const uint64_t *a, const uint64_t *b) {
  return how->floating.format ? compare_floats(how, a, b, 0) : compare_integers(how, a, b);
}

// The second result is that of the upper halves or, where the type is not packed, of the opposite comparison.
static void evaluate(const Warp *warp, const Comparison *how, const PtxOperand *sources, LaneMask results[2]) {
  const uint64_t *a = read_row(warp, &sources[0]), *b = read_row(warp, &sources[1]);
  results[0] = compare_rows(how, a, b);
  results[1] = how->floating.parts == 2 ? compare_floats(how, a, b, 16) : ~results[0];
  if (how->combine == BOOLEAN_NONE) return;
  for (int i = 0; i < 2; i++) results[i] = combine_masks(how->combine, results[i], read_predicate(warp, &sources[2]));
}

static void run_setp(Warp *warp, const Instruction *instruction) {
  LaneMask results[2];
  evaluate(warp, instruction->details, &instruction->operands[2], results);
  for (int i = 0; i < 2; i++) write_predicate(warp, &instruction->operands[i], results[i]);
}

// The usual setp has one result, from integers. Each relation is `a == b`, `a < b` or `b < a`, or its opposite.
#define INTEGER_SETP_HANDLER(name, holds) \
  VECTORIZED __attribute__((flatten)) static void name(Warp *warp, const Instruction *instruction) { \
    const Comparison *how = instruction->details; \
    const uint64_t *a_row = source_row(warp, instruction, 2), *b_row = source_row(warp, instruction, 3); \
    LaneMask lanes = 0; \
    FOR_INDEPENDENT_LANES(lane) { \
      uint64_t a = a_row[lane], b = b_row[lane]; \
      lanes |= (holds) ? lane_bit[lane] : 0; \
    } \
    write_predicate(warp, &instruction->operands[0], lanes ^ how->inversion); \
  }
INTEGER_SETP_HANDLER(run_setp_equal, !((a ^ b) & how->integer.mask))
INTEGER_SETP_HANDLER(run_setp_less, integer_rank(how->integer, a) < integer_rank(how->integer, b))
INTEGER_SETP_HANDLER(run_setp_greater, integer_rank(how->integer, a) > integer_rank(how->integer, b))

static Handler *integer_setp_handler(Comparison *how) {
  const unsigned ordered = IS_LESS | IS_EQUAL | IS_GREATER;
  how->inversion = __builtin_popcount(how->relation & ordered) == 2 ? ALL_LANES : 0;
  unsigned outcome = (how->relation ^ how->inversion) & ordered;
  if (outcome == IS_EQUAL) return run_setp_equal;
  return outcome == IS_LESS ? run_setp_less : outcome == IS_GREATER ? run_setp_greater : run_setp;
}

static void run_set(Warp *warp, const Instruction *instruction) {
  const Comparison *how = instruction->details;
  LaneMask results[2];
  evaluate(warp, how, &instruction->operands[1], results);
  uint64_t upper_truth = how->floating.parts == 2 ? how->truth << 16 : 0;
  WRITE_LANES(warp, &instruction->operands[0], lane,
              (results[0] & lane_bit[lane] ? how->truth : 0) | (results[1] & lane_bit[lane] ? upper_truth : 0));
}

static Comparison *new_comparison(Decoder *decoder, PtxType type) {
  Comparison *how = new_details(decoder, sizeof *how);
  how->integer = integer_type(type);
  how->floating = float_type(type);
  if (how->floating.format && take_modifier(decoder, "ftz"))
    how->smallest_nonzero = UINT64_C(1) << how->floating.format->fraction_bits;
  return how;
}

static Comparison *take_compared_sources(Decoder *decoder) {
  PtxType type = take_type(decoder, SELECTABLE_TYPES | HALF_TYPES);
  Comparison *how = new_comparison(decoder, type);
  how->relation = take_comparison(decoder);
  how->combine = take_choice(decoder, BOOLEAN_OPERATORS, BOOLEAN_NONE);
  take_source(decoder, type);
  take_source(decoder, type);
  if (how->combine != BOOLEAN_NONE) take_source(decoder, PTX_PRED);
  return how;
}

static Handler *decode_setp(Decoder *decoder) {
  take_destination(decoder, PTX_PRED);
  bool has_second = take_second_destination(decoder, PTX_PRED);
  Comparison *how = take_compared_sources(decoder);
  return has_second || how->floating.format || how->combine != BOOLEAN_NONE ? run_setp : integer_setp_handler(how);
}

static Handler *decode_set(Decoder *decoder) {
  PtxType type = take_type(decoder, INTEGER_TYPES | HALF_TYPES | TYPES(PTX_F32));
  take_destination(decoder, type);
  Comparison *how = take_compared_sources(decoder);
  const SoftFormat *format = float_type(type).format;
  how->truth = format ? one_bits(format) : low_bits(how->floating.parts == 2 ? 16 : 32);
  return run_set;
}

VECTORIZED __attribute__((flatten)) static void select_lanes(Warp *warp, const PtxOperand *operands, LaneMask first) {
  const uint64_t *a = read_row(warp, &operands[1]), *b = read_row(warp, &operands[2]);
  WRITE_LANES(warp, &operands[0], lane, by_lane(first, lane, a[lane], b[lane]));
}

static void run_selp(Warp *warp, const Instruction *instruction) {
  select_lanes(warp, instruction->operands, read_predicate(warp, &instruction->operands[3]));
}

static Handler *decode_selp(Decoder *decoder) {
  take_operands(decoder, take_type(decoder, SELECTABLE_TYPES), 2);
  take_source(decoder, PTX_PRED);
  return run_selp;
}

static void run_slct(Warp *warp, const Instruction *instruction) {
  static const Row zeros;
  const uint64_t *c = read_row(warp, &instruction->operands[3]);
  select_lanes(warp, instruction->operands, compare_rows(instruction->details, c, zeros));
}

static Handler *decode_slct(Decoder *decoder) {
  take_operands(decoder, take_type(decoder, SELECTABLE_TYPES), 2);
  PtxType type = take_type(decoder, TYPES(PTX_S32) | TYPES(PTX_F32));
  take_source(decoder, type);
  new_comparison(decoder, type)->relation = IS_GREATER | IS_EQUAL;
  return run_slct;
}

// Zero counts as normal.
enum { CLASS_NORMAL = 1, CLASS_SUBNORMAL = 2, CLASS_INFINITE = 4, CLASS_NAN = 8 };

typedef struct {
  const SoftFormat *format;
  unsigned classes;
} ClassTest;

static unsigned classify(const SoftFormat *format, uint64_t bits) {
  SoftKind kind = soft_decode(format, bits).kind;
  if (kind == SOFT_FINITE) return soft_is_subnormal(format, bits) ? CLASS_SUBNORMAL : CLASS_NORMAL;
  return kind == SOFT_NAN ? CLASS_NAN : CLASS_INFINITE;
}

static void run_testp(Warp *warp, const Instruction *instruction) {
  const ClassTest *how = instruction->details;
  const uint64_t *a = read_row(warp, &instruction->operands[1]);
  LaneMask result = 0;
  FOR_ALL_LANES(lane) result |= lane_if(lane, classify(how->format, a[lane]) & how->classes);
  write_predicate(warp, &instruction->operands[0], result);
}

static Handler *decode_testp(Decoder *decoder) {
  static const unsigned classes[] = {
      CLASS_NORMAL, CLASS_SUBNORMAL, CLASS_INFINITE, CLASS_NAN, CLASS_NORMAL | CLASS_SUBNORMAL, ~(unsigned)CLASS_NAN};
  ClassTest *how = new_details(decoder, sizeof *how);
  how->classes = classes[require_choice(decoder, "normal|subnormal|infinite|notanumber|finite|number")];
  PtxType type = take_type(decoder, FULL_TYPES);
  how->format = float_type(type).format;
  take_destination(decoder, PTX_PRED);
  take_source(decoder, type);
  return run_testp;
}

const Opcode compare_opcodes[] = {
    {"setp", decode_setp, NULL}, {"set", decode_set, NULL},     {"selp", decode_selp, NULL},
    {"slct", decode_slct, NULL}, {"testp", decode_testp, NULL}, {0},
};
