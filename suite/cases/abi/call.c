// A field's result is its input word, cut to the field's width and extended by its sign.
#include "kernels/abi/call.def"
#include "suite/cases/program.h"
#include "suite/reference/integer.h"

#include <string.h>

typedef float f32;
typedef double f64;

typedef struct {
  Type type;
  int width; // 0 for all of the type
} Field;

typedef struct {
  const Field *fields;
  size_t field_count, size;
  void (*lay_out)(void *bytes, const uint64_t *words); // as the host's compiler does
} Shape;

#define FIELD(type, path) {TYPE_##type, 0},
#define BITS(type, path, width) {TYPE_##type, width},
#define SHAPE(name, type, fields) static const Field fields_##name[] = {fields};
#include "kernels/abi/shapes.def"
#undef SHAPE
#undef BITS
#undef FIELD

#define FIELD(type, path) \
  { \
    type field; \
    memcpy(&field, words++, sizeof field); \
    value path = field; \
  }
#define BITS(type, path, width) FIELD(type, path)
#define SHAPE(name, type, fields) \
  typedef UNWRAP type Shape_##name; \
  static void lay_out_##name(void *bytes, const uint64_t *words) { \
    Shape_##name value; \
    memcpy(&value, bytes, sizeof value); \
    fields \
    memcpy(bytes, &value, sizeof value); \
  } \
  static const Shape shape_##name = {fields_##name, COUNT_OF(fields_##name), sizeof(Shape_##name), lay_out_##name};
#include "kernels/abi/shapes.def"
#undef SHAPE

enum { MAX_FIELDS = 8 };

static uint64_t draw_word(Trial *trial, Field field) {
  if (is_float(field.type)) return random_float(&trial->random, field.type, -100, 100);
  return field.width == 1 ? random_below(&trial->random, 2) : random_bits(&trial->random); // a bool is 0 or 1
}

static uint64_t kept_by(Field field, uint64_t word) {
  int width = field.width ? field.width : type_info[field.type].bits;
  uint64_t mask = UINT64_MAX >> (64 - width);
  bool is_negative = type_info[field.type].kind == KIND_SIGNED && word >> (width - 1) & 1;
  return is_negative ? word | ~mask : word & mask;
}

// An unsigned or floating-point field leaves the rest of its word as it was.
static void expect_field(Buffer *d, size_t index, Field field, uint64_t word) {
  uint64_t untouched = type_info[field.type].kind == KIND_SIGNED ? 0 : get_bits(d, index) & ~type_mask(field.type);
  expect_bits(d, index, untouched | kept_by(field, word));
}

static Buffer *add_words(Trial *trial, const char *name, Role role, const Shape *shape) {
  launch_threads(trial, ABI_THREADS);
  Buffer *words = add_buffer(trial, name, role, TYPE_u64, shape->field_count * ABI_THREADS);
  words->row_length = ABI_THREADS;
  return words;
}

static void prepare_call(Trial *trial, const Shape *shape, bool chooses) {
  Buffer *d = add_words(trial, "d", ROLE_OUTPUT, shape), *a = add_words(trial, "a", ROLE_INPUT, shape);
  Buffer *choices = chooses ? add_buffer(trial, "choices", ROLE_INPUT, TYPE_u8, ABI_THREADS) : NULL;
  for (size_t t = 0; chooses && t < ABI_THREADS; t++) set_bits(choices, t, random_below(&trial->random, 2));
  for (size_t i = 0; i < a->count; i++) set_bits(a, i, draw_word(trial, shape->fields[i / ABI_THREADS]));
  for (size_t i = 0; i < a->count; i++) {
    size_t source = chooses ? i ^ get_bits(choices, i % ABI_THREADS) : i;
    expect_field(d, i, shape->fields[i / ABI_THREADS], get_bits(a, source));
  }
}

static void prepare_argument(Trial *trial, const void *shape) { prepare_call(trial, shape, false); }
static void prepare_result(Trial *trial, const void *shape) { prepare_call(trial, shape, false); }
static void prepare_indirect(Trial *trial, const void *shape) { prepare_call(trial, shape, true); }

static void prepare_parameter(Trial *trial, const void *parameters) {
  const Shape *shape = parameters;
  Buffer *d = add_words(trial, "d", ROLE_OUTPUT, shape);
  launch_threads(trial, 1);
  size_t first = random_below(&trial->random, ABI_THREADS);
  set_bits(add_buffer(trial, "offset", ROLE_VALUE, TYPE_s8, 1), 0, (uint8_t)(first - ABI_THREADS / 2));
  Buffer *value = add_buffer(trial, "value", ROLE_VALUE, TYPE_u8, shape->size);
  uint64_t words[MAX_FIELDS];
  for (size_t i = 0; i < shape->field_count; i++) words[i] = draw_word(trial, shape->fields[i]);
  shape->lay_out(value->initial, words);
  memcpy(value->expected, value->initial, shape->size);
  for (size_t i = 0; i < shape->field_count; i++) expect_field(d, i * ABI_THREADS + first, shape->fields[i], words[i]);
}

static void prepare_words_parameter(Trial *trial, const void *is_modified) {
  launch_threads(trial, ABI_THREADS);
  Buffer *d = add_buffer(trial, "d", ROLE_OUTPUT, TYPE_u32, ABI_THREADS);
  Buffer *words = add_buffer(trial, "words", ROLE_VALUE, TYPE_u32, 4);
  for (size_t i = 0; i < words->count; i++) set_bits(words, i, (uint32_t)random_bits(&trial->random));
  for (size_t t = 0; t < d->count; t++) {
    size_t read = is_modified ? t / 4 % 4 : t % 4;
    expect_bits(d, t, (uint32_t)(get_bits(words, read) + (is_modified && read == t % 4 ? t : 0)));
  }
}

// From the top bits down, as a recurrence.
static uint32_t folded(uint32_t x) {
  uint32_t previous = 0, latest = 0;
  for (int shift = 30; shift >= 0; shift -= 5) {
    uint32_t part = x >> shift, next = part < 1 << 17 ? part * part : latest * 3 - previous;
    previous = latest;
    latest = next;
  }
  return latest;
}

static uint32_t alternate(unsigned depth, uint32_t x) {
  while (depth--) x = depth % 2 ? x + 7 : x * 3;
  return x;
}

static uint32_t weighed(uint32_t x, unsigned t) {
  const uint32_t one_and_a_half = 0x3fc00000, minus_two = 0xc0000000; // a float, and the high half of a double
  return integer_value(TYPE_s8, x % 256) + 3 * x + 5 * (x % 65536) + one_and_a_half +
         7 * integer_value(TYPE_s16, x >> 16) + minus_two + 11 * (x / 256 % 256) +
         kept_by((Field){TYPE_s32, 24}, x >> 8) + (x % 2 ? t : 1);
}

static uint32_t applied_and_combined(uint32_t x, unsigned t) {
  uint32_t combined = x & 2 ? ~t - x : -t ^ x;
  return x & 1 ? ~t * combined : ~t + combined;
}

#define ONE_OF(index, ...) ((const uint32_t[]){__VA_ARGS__})[index]
#define PROGRAMS(X) \
  X(recursion, NULL, NULL, folded(a[t])) \
  X(mutual_recursion, NULL, NULL, alternate(t % 6, a[t])) \
  X(recursion_with_locals, NULL, NULL, t + ((4U << t % 4) - 2) * a[t]) \
  X(many_arguments, NULL, NULL, weighed(a[t], t)) \
  X(int128, NULL, NULL, a[t] - a[t ^ 1]) \
  X(empty_struct, NULL, NULL, a[t] - t) \
  X(modified_argument, NULL, NULL, a[t] + ~t - t + (t << 20) + 15 * ONE_OF(t % 4, a[t], ~t, -t, t << 20)) \
  X(copy_constructor, NULL, NULL, (a[t] + 1) * a[t]) \
  X(function_table, NULL, NULL, ONE_OF(t % 3, 3 * a[t], ~a[t], a[t] / 2)) \
  X(virtual_calls, NULL, NULL, applied_and_combined(a[t], t)) \
  X(member_pointer, NULL, NULL, a[t] & 1 ? a[t] + t : a[t] - t) \
  X(lambda, NULL, NULL, (3 * a[t] + t) * a[t] + t) \
  X(dense_switch, NULL, NULL, ONE_OF(t % 8, 3 * a[t], a[t] + 5, a[t] / 2, a[t] ^ t, ~a[t], t, 8 * a[t], t))
PROGRAMS(DEFINE_PROGRAM)

// A parameter has one value in a launch, so it gets more trials.
#define WAY(name, way) \
  {.kernel = #name "_" #way, .prepare = prepare_##way, .parameters = &shape_##name, .trials = TRIALS_##way},
enum { TRIALS_argument = 1, TRIALS_result = 1, TRIALS_indirect = 1, TRIALS_parameter = 6 };
#define SHAPE(name, type, fields) WAYS(name)
static const Case cases[] = {
#include "kernels/abi/shapes.def"
    {.kernel = "parameter_indexed", .prepare = prepare_words_parameter},
    {.kernel = "parameter_by_reference", .prepare = prepare_words_parameter},
    {.kernel = "parameter_modified", .prepare = prepare_words_parameter, .parameters = &(const bool){true}},
    PROGRAMS(PROGRAM_CASE)};
DEFINE_CASES(abi, call, NULL, cases);
