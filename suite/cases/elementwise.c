// Prepares an elementwise trial. The first threads take the edges of the first two operands in every combination, or
// in a sweep the edges and the constant's neighbours. The rest, and any whose operands the reference excludes, take
// random operands until it accepts them.
#include "suite/cases/elementwise_inputs.h"

#include "kernels/operands.def"

enum { MAX_PARTS = 4, THREADS = 512, UNIFORM_THREADS = 32, MAX_ATTEMPTS = 100000 };

// What one thread computes. A number's bits are extended to 128, however many elements hold it.
typedef struct {
  u128 constant;
  u128 operands[MAX_OPERANDS][MAX_PARTS];
  Sample samples[MAX_PARTS];
} Thread;

double either_value(Sample *sample, double value, double other) {
  if (isfinite(value) && isfinite(other) && isfinite(value - other) &&
      (value != 0 || other != 0 || signbit(value) == signbit(other)))
    sample->absolute = fmax(sample->absolute, fabs(value - other));
  else if (!identical(value, other))
    sample->excluded = true;
  return value;
}

bool has_short_operands(const Sample *sample) {
  for (int i = 0; i < MAX_OPERANDS; i++) {
    double quarters = 4 * sample->operands[i].real;
    if (fabs(quarters) > 32 || quarters != floor(quarters)) return false;
  }
  return true;
}

double other_than(Sample *sample, double excluded, double value) {
  if (identical(value, excluded)) sample->excluded = true;
  return value;
}

static unsigned arity(const Elementwise *variant) {
  unsigned count = 0;
  while (count < MAX_OPERANDS && variant->operands[count].elements) count++;
  return count;
}

static bool is_uniform(OperandKind kind) { return kind.style == STYLE_UNIFORM; }

static unsigned parts_of(OperandKind kind) {
  return kind.style == STYLE_PACKED || kind.style == STYLE_WORD ? kind.elements : 1;
}

static unsigned reference_calls(const Elementwise *variant) {
  return variant->result.style == STYLE_PACKED ? variant->result.elements : 1;
}

static Scalar scalar_of(OperandKind kind, const u128 *parts, unsigned part) {
  u128 bits = parts[kind.style == STYLE_PACKED ? part : 0];
  if (is_float(kind.type)) return (Scalar){.real = number_value(kind.type, bits)};
  for (unsigned i = 1; kind.style == STYLE_WORD && i < kind.elements; i++) bits |= parts[i] << i * kind.bits;
  return (Scalar){.integer = (s128)bits};
}

static Aim aim_of(const Trial *trial, const Elementwise *variant) {
  if (trial->index < variant->plain_trials || is_uniform(variant->operands[0])) return AIM_ANYWHERE;
  return trial->index < variant->plain_trials + variant->survey_trials ? AIM_SURVEY : AIM_HARD;
}

// Hard operands are drawn from last to first, so that a dividend can be made from its divisor.
static void draw_operands(Trial *trial, const Elementwise *variant, Thread *thread) {
  Draw draw = {.random = &trial->random, .result = variant->result.type, .fast_math = trial->conditions.fast_math};
  draw.aim = aim_of(trial, variant);
  draw.is_short = random_below(draw.random, 12) == 0;
  for (unsigned part = 0; part < MAX_PARTS; part++) {
    draw.related[0] = draw.related[1] = thread->constant;
    for (unsigned drawn = 0; drawn < arity(variant); drawn++) {
      unsigned i = draw.aim == AIM_HARD ? arity(variant) - 1 - drawn : drawn;
      draw.kind = variant->operands[i];
      if (part >= parts_of(draw.kind)) continue;
      thread->operands[i][part] = draw_operand(&draw);
      draw.related[1] = draw.related[0];
      draw.related[0] = thread->operands[i][part];
    }
  }
}

// Each part of a packed operand goes through the combinations in an order of its own.
static void cross_edges(const Elementwise *variant, size_t index, Thread *thread) {
  size_t first_edges = operand_edge_count(variant->operands[0]);
  size_t combinations = first_edges * (arity(variant) > 1 ? operand_edge_count(variant->operands[1]) : 1);
  for (unsigned part = 0; index < combinations && part < MAX_PARTS; part++) {
    size_t combination = (index + part * 53) % combinations;
    size_t first = combination % first_edges, second = combination / first_edges;
    const size_t edges[MAX_OPERANDS] = {first, second, first + 5 * second + 1, 7 * first + second + 2};
    for (unsigned i = 0; i < arity(variant); i++)
      thread->operands[i][part] = operand_edge(variant->operands[i], edges[i]);
  }
}

// A reciprocal that stands in for a division errs first at the largest multiple of the divisor, or just below it.
static u128 largest_multiple(OperandKind kind, u128 constant) {
  u128 largest = ~(u128)0 >> (128 - kind.bits + (type_info[kind.type].kind == KIND_SIGNED));
  u128 divisor = (s128)constant < 0 ? -constant : constant;
  return divisor ? largest - largest % divisor : largest;
}

static void surround_constant(const Elementwise *variant, size_t index, Thread *thread) {
  OperandKind kind = variant->operands[0];
  size_t edges = operand_edge_count(kind);
  if (index < edges)
    thread->operands[0][0] = operand_edge(kind, index);
  else if (index < edges + 3)
    thread->operands[0][0] = fitted(kind, thread->constant + (index - edges) - 1);
  else if (index < edges + 5 && !is_float(kind.type))
    thread->operands[0][0] = fitted(kind, largest_multiple(kind, thread->constant) - (index - edges - 3));
}

static double result_value(const Sample *sample) { return rounded_value(sample->type, ROUND_rn, sample->result.real); }

static double tolerance_for(const Sample *sample) {
  double magnitude = fabs(result_value(sample));
  if (!isfinite(magnitude)) return 0;
  // Steps that cross a power of two are those of the larger binade.
  double reach = magnitude + sample->ulps * unit_in_last_place(sample->type, magnitude);
  return sample->ulps * unit_in_last_place(sample->type, reach) + sample->relative * magnitude + sample->absolute;
}

static bool is_usable(const Elementwise *variant, const Sample *sample) {
  if (sample->excluded) return false;
  for (unsigned i = 0; sample->fast_math && i < arity(variant); i++)
    if (is_float(variant->operands[i].type) && !suits_fast_math(variant->operands[i].type, sample->operands[i].real))
      return false;
  if (!is_float(sample->type)) return true;
  double magnitude = fabs(result_value(sample));
  if (!isfinite(magnitude)) return !sample->fast_math;
  if (sample->fast_math && magnitude != 0 && magnitude < smallest_normal(sample->type)) return false;
  return tolerance_for(sample) <= largest_finite(sample->type) - magnitude; // or an allowed error could overflow
}

static bool evaluate(const Trial *trial, const Elementwise *variant, Thread *thread) {
  for (unsigned part = 0; part < reference_calls(variant); part++) {
    Sample *sample = &thread->samples[part];
    *sample = (Sample){.type = variant->result.type, .part = part, .fast_math = trial->conditions.fast_math};
    sample->constant = scalar_of(variant->constant_kind, &thread->constant, 0);
    for (unsigned i = 0; i < arity(variant); i++)
      sample->operands[i] = scalar_of(variant->operands[i], thread->operands[i], part);
    variant->reference(sample);
    if (!is_usable(variant, sample)) return false;
  }
  return true;
}

// The first trials take each edge, beside another.
static Thread draw_uniform_operands(Trial *trial, const Elementwise *variant) {
  Thread thread = {0};
  size_t edges = operand_edge_count(variant->operands[0]), index = trial->index;
  draw_operands(trial, variant, &thread);
  if (index < edges) cross_edges(variant, index + edges * ((5 * index + 3) % edges), &thread);
  return thread;
}

static Thread plan_thread(Trial *trial, const Elementwise *variant, size_t index, const Thread *uniform) {
  Thread thread = {0};
  if (variant->constants) {
    OperandKind kind = variant->constant_kind;
    thread.constant = fitted(kind, load_element(kind.type, variant->constants, index / SWEEP_THREADS));
  }
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    draw_operands(trial, variant, &thread);
    if (attempt == 0 && variant->constants) surround_constant(variant, index % SWEEP_THREADS, &thread);
    if (attempt == 0 && !variant->constants && !uniform && trial->index == 0) cross_edges(variant, index, &thread);
    for (unsigned i = 0; uniform && i < MAX_OPERANDS && is_uniform(variant->operands[i]); i++)
      thread.operands[i][0] = uniform->operands[i][0];
    if (evaluate(trial, variant, &thread)) return thread;
  }
  die("an elementwise reference excludes nearly all operands");
}

static uint64_t element_of(Type type, u128 bits, unsigned element) {
  return (uint64_t)(bits >> element * type_info[type].bits) & type_mask(type);
}

static void set_operand(Buffer *buffer, OperandKind kind, size_t index, const u128 *parts) {
  for (unsigned i = 0; i < kind.elements; i++) {
    uint64_t bits = parts_of(kind) > 1 ? element_of(kind.type, parts[i], 0) : element_of(kind.type, parts[0], i);
    set_bits(buffer, is_uniform(kind) ? i : index * kind.elements + i, bits);
  }
}

static void expect_float(Buffer *buffer, size_t index, const Sample *sample) {
  double value = result_value(sample), tolerance = tolerance_for(sample);
  if (tolerance > 0 || (sample->fast_math && value == 0))
    expect_near(buffer, index, value, tolerance);
  else
    expect_value(buffer, index, value);
}

static void expect_result(Buffer *buffer, OperandKind kind, size_t index, const Sample *samples) {
  for (unsigned i = 0; i < kind.elements; i++) {
    const Sample *sample = &samples[kind.style == STYLE_PACKED ? i : 0];
    size_t position = index * kind.elements + i;
    if (is_float(kind.type))
      expect_float(buffer, position, sample);
    else
      expect_bits(buffer, position, element_of(kind.type, sample->result.integer, kind.style == STYLE_PACKED ? 0 : i));
  }
}

// Each result comes from all the elements that its thread read.
static size_t find_thread_operands(const Trial *trial, const Buffer *output, size_t index, Operand *operands) {
  const Elementwise *variant = trial->context;
  if (output != &trial->buffers[0]) return 0;
  size_t thread = index / variant->result.elements;
  for (unsigned i = 0; i < arity(variant); i++) {
    size_t elements = variant->operands[i].elements;
    operands[i] =
        (Operand){&trial->buffers[1 + i], is_uniform(variant->operands[i]) ? 0 : thread * elements, elements, 1};
  }
  return arity(variant);
}

static void add_buffers(Trial *trial, const Elementwise *variant, size_t count) {
  static const char *const names[MAX_OPERANDS] = {"a", "b", "c", "e"};
  add_buffer(trial, "d", ROLE_OUTPUT, variant->result.type, count * variant->result.elements)->from_libm = true;
  for (unsigned i = 0; i < arity(variant); i++) {
    OperandKind kind = variant->operands[i];
    if (is_uniform(kind))
      add_buffer(trial, names[i], ROLE_VALUE, kind.type, kind.elements);
    else
      add_buffer(trial, names[i], ROLE_INPUT, kind.type, count * kind.elements);
  }
}

void prepare_elementwise(Trial *trial, const void *elementwise) {
  const Elementwise *variant = elementwise;
  bool has_uniform = is_uniform(variant->operands[0]);
  size_t threads = variant->constants ? SWEEP_THREADS : THREADS;
  if (has_uniform) threads = UNIFORM_THREADS;
  size_t count = variant->constants ? variant->constant_count * threads : threads;
  launch_threads(trial, threads);
  if (variant->constants || (has_uniform && trial->index % 2)) { // in one block, its place and size would not count
    trial->block.x /= 2;
    trial->grid.x *= 2;
  }
  trial->context = variant;
  trial->find_operands = find_thread_operands;
  add_buffers(trial, variant, count);

  Thread uniform = has_uniform ? draw_uniform_operands(trial, variant) : (Thread){0};
  for (size_t index = 0; index < count; index++) {
    Thread thread = plan_thread(trial, variant, index, has_uniform ? &uniform : NULL);
    for (unsigned i = 0; i < arity(variant); i++)
      set_operand(&trial->buffers[1 + i], variant->operands[i], index, thread.operands[i]);
    expect_result(&trial->buffers[0], variant->result, index, thread.samples);
  }
}
