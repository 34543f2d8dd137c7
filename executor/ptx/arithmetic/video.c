// The video instructions. All but vmad select a part of each source, extend it, apply one operation, perhaps
// saturate, and then merge the result with c or accumulate it. The SIMD forms do so for each of two or four parts.
#include "executor/ptx/arithmetic/integer.h"
#include "executor/ptx/arithmetic/relation.h"

typedef struct Video Video;
typedef Int128 VideoOperation(const Video *, Int128 a, Int128 b);

// A byte, half or word of a register, or of b and a together.
typedef struct {
  IntegerType type;
  unsigned shift;
} Part;

struct Video {
  VideoOperation *operation;
  VideoOperation *secondary; // with c; NULL to merge with it
  unsigned parts;            // 1 for a scalar instruction
  struct {
    Part d, a, b;
  } steps[4];
  unsigned step_count;
  unsigned comparison;
  bool saturates, wraps_count;
};

static Int128 add(const Video *how, Int128 a, Int128 b) { return (void)how, a + b; }
static Int128 subtract(const Video *how, Int128 a, Int128 b) { return (void)how, a - b; }
static Int128 distance(const Video *how, Int128 a, Int128 b) { return (void)how, a < b ? b - a : a - b; }
static Int128 smaller(const Video *how, Int128 a, Int128 b) { return (void)how, a < b ? a : b; }
static Int128 larger(const Video *how, Int128 a, Int128 b) { return (void)how, a < b ? b : a; }
static Int128 average(const Video *how, Int128 a, Int128 b) { return (void)how, (a + b + (a + b >= 0)) >> 1; }

static int shift_count(const Video *how, Int128 count) {
  return how->wraps_count ? count & 31 : smaller(how, count, 32);
}
static Int128 shift_right(const Video *how, Int128 a, Int128 b) { return a >> shift_count(how, b); }

// The intermediate result has 34 bits, which shows when it is saturated.
static Int128 shift_left(const Video *how, Int128 a, Int128 b) {
  return integer_of(sized_integer(34, true), (uint64_t)a << shift_count(how, b));
}

static Int128 compare(const Video *how, Int128 a, Int128 b) {
  unsigned unequal = a < b ? IS_LESS : IS_GREATER;
  return (how->comparison & (a == b ? IS_EQUAL : unequal)) != 0;
}

static Int128 read_part(Part part, uint64_t bits) { return integer_of(part.type, bits >> part.shift); }

static uint64_t video(const Video *how, uint64_t a, uint64_t b, uint64_t c) {
  if (how->parts > 1) a = b = b << 32 | (a & UINT32_MAX);
  for (unsigned i = 0; i < how->step_count; i++) {
    Part d = how->steps[i].d;
    Int128 value = how->operation(how, read_part(how->steps[i].a, a), read_part(how->steps[i].b, b));
    if (how->saturates) value = saturate_integer(d.type, value);
    if (how->secondary)
      c = how->secondary(how, value, integer_of(sized_integer(32, d.type.sign), c));
    else
      c = (c & ~(d.type.mask << d.shift)) | (value & d.type.mask) << d.shift;
  }
  return c;
}

SCALAR_HANDLER(run_video, Video, video(how, a, b, c))

static bool take_signedness(Decoder *decoder) { return take_type(decoder, WORD_TYPES) == PTX_S32; }

// The digits of the next operand's selector, highest part first, or `absent`.
static const char *take_digits(Decoder *decoder, unsigned bits, const char *absent) {
  const char *selector = take_selector(decoder);
  if (!*selector) return absent;
  if (selector[0] != (bits == 8 ? 'b' : 'h')) reject(decoder);
  return selector + 1;
}

static Part numbered_part(Decoder *decoder, char digit, unsigned bits, bool is_signed, unsigned register_bits) {
  unsigned shift = (unsigned)(digit - '0') * bits;
  if (shift >= register_bits) reject(decoder);
  return (Part){sized_integer(bits, is_signed), shift};
}

static Part take_scalar_part(Decoder *decoder, bool is_signed) {
  const char *selector = take_selector(decoder);
  if (!*selector) return (Part){sized_integer(32, is_signed), 0};
  if (strlen(selector) != 2 || !strchr("bh", selector[0])) reject(decoder);
  return numbered_part(decoder, selector[1], selector[0] == 'b' ? 8 : 16, is_signed, 32);
}

static void take_scalar_operands(Decoder *decoder, Video *how, const bool is_signed[3]) {
  how->step_count = 1;
  how->steps[0].d = take_scalar_part(decoder, is_signed[0]);
  take_destination(decoder, PTX_B32);
  how->steps[0].a = take_scalar_part(decoder, is_signed[1]);
  take_source(decoder, PTX_B32);
  how->steps[0].b = take_scalar_part(decoder, is_signed[2]);
  take_source(decoder, PTX_B32);
  if (how->secondary || how->steps[0].d.type.bits < 32) take_source(decoder, PTX_B32);
}

static void take_simd_operands(Decoder *decoder, Video *how, const bool is_signed[3]) {
  unsigned parts = how->parts, bits = 32 / parts;
  const char *mask = take_digits(decoder, bits, parts == 2 ? "10" : "3210");
  take_destination(decoder, PTX_B32);
  const char *a = take_digits(decoder, bits, parts == 2 ? "10" : "3210");
  take_source(decoder, PTX_B32);
  const char *b = take_digits(decoder, bits, parts == 2 ? "32" : "7654");
  take_source(decoder, PTX_B32);
  take_source(decoder, PTX_B32);
  if (strlen(a) != parts || strlen(b) != parts) {
    reject(decoder);
    return;
  }
  for (unsigned i = 0; i < parts; i++) {
    if (!strchr(mask, '0' + i)) continue;
    how->steps[how->step_count].d = numbered_part(decoder, '0' + i, bits, is_signed[0], 32);
    how->steps[how->step_count].a = numbered_part(decoder, a[parts - 1 - i], bits, is_signed[1], 64);
    how->steps[how->step_count++].b = numbered_part(decoder, b[parts - 1 - i], bits, is_signed[2], 64);
  }
}

static Handler *decode_video(Decoder *decoder) {
  static VideoOperation *const secondaries[] = {add, smaller, larger, NULL};
  Video *how = new_details(decoder, sizeof *how);
  *how = *(const Video *)decoder->data;
  bool is_signed[3] = {false}; // d, a, b. The result of a comparison has no type, and is unsigned.
  for (int i = how->operation == compare; i < 3; i++) is_signed[i] = take_signedness(decoder);
  if (how->operation == compare) how->comparison = take_comparison(decoder);
  if (how->operation == shift_left || how->operation == shift_right)
    how->wraps_count = require_choice(decoder, "clamp|wrap");
  how->saturates = take_modifier(decoder, "sat");
  how->secondary = secondaries[take_choice(decoder, how->parts > 1 ? "add" : "add|min|max", 3)];
  (how->parts > 1 ? take_simd_operands : take_scalar_operands)(decoder, how, is_signed);
  return run_video;
}

typedef struct {
  Part a, b;
  IntegerType result;
  unsigned scale;
  bool negates_product, negates_addend, plus_one, saturates;
} VideoMad;

static uint64_t video_mad(const VideoMad *how, uint64_t a, uint64_t b, uint64_t c) {
  Int128 product = read_part(how->a, a) * read_part(how->b, b);
  Int128 addend = integer_of(how->result, c);
  Int128 sum = (how->negates_product ? -product : product) + (how->negates_addend ? -addend : addend) + how->plus_one;
  return how->saturates ? saturate_integer(how->result, sum >> how->scale) : sum >> how->scale;
}

SCALAR_HANDLER(run_vmad, VideoMad, video_mad(how, a, b, c))

static Handler *decode_vmad(Decoder *decoder) {
  static const unsigned scales[] = {7, 15, 0};
  VideoMad *how = new_details(decoder, sizeof *how);
  how->plus_one = take_modifier(decoder, "po");
  how->saturates = take_modifier(decoder, "sat");
  how->scale = scales[take_choice(decoder, "shr7|shr15", 2)];
  take_destination(decoder, take_type(decoder, WORD_TYPES)); // its signedness follows from the sources alone
  Part *factors[] = {&how->a, &how->b};
  for (size_t i = 0; i < COUNT_OF(factors); i++) {
    how->negates_product ^= take_minus(decoder);
    *factors[i] = take_scalar_part(decoder, take_signedness(decoder));
    take_source(decoder, PTX_B32);
  }
  how->negates_addend = take_minus(decoder);
  take_source(decoder, PTX_B32);
  how->result = sized_integer(32, how->a.type.sign || how->b.type.sign || how->negates_product || how->negates_addend);
  return run_vmad;
}

#define VIDEO(name, function, count) {name, decode_video, &(const Video){.operation = function, .parts = count}}
#define SIMD_VIDEO(name, function) VIDEO(name "2", function, 2), VIDEO(name "4", function, 4)
#define ALL_VIDEO(name, function) VIDEO(name, function, 1), SIMD_VIDEO(name, function)

const Opcode video_opcodes[] = {
    ALL_VIDEO("vadd", add),
    ALL_VIDEO("vsub", subtract),
    ALL_VIDEO("vabsdiff", distance),
    ALL_VIDEO("vmin", smaller),
    ALL_VIDEO("vmax", larger),
    ALL_VIDEO("vset", compare),
    SIMD_VIDEO("vavrg", average),
    VIDEO("vshl", shift_left, 1),
    VIDEO("vshr", shift_right, 1),
    {"vmad", decode_vmad, NULL},
    {0},
};
