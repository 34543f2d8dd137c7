#include "suite/cases/simt/multiply_add.h"

#include "suite/reference/matrix.h"
#include "suite/reference/ordered_sum.h"

#include <math.h>

enum { THREADS = 256 };

// `edge` is what the trial of edges puts there. The others keep every step exact, or well within range.
static uint64_t draw(Trial *trial, Type type, uint64_t edge) {
  if (trial->index == MULTIPLY_ADD_EXACT) {
    int64_t magnitude = random_between(&trial->random, 1, 2000);
    return number_bits(type, (double)(random_below(&trial->random, 2) ? magnitude : -magnitude));
  }
  if (trial->index == MULTIPLY_ADD_EDGES && !(trial->conditions.fast_math && is_float(type))) return edge;
  return is_float(type) ? random_float(&trial->random, type, -4, 4) : random_bits(&trial->random) & type_mask(type);
}

// In the first parts, each edge of a meets each edge of b: `period` is how long one of them is held.
static Buffer *add_operand(Trial *trial, const char *name, Role role, Type type, size_t parts, size_t period) {
  Buffer *buffer = add_buffer(trial, name, role, type, THREADS * parts);
  for (size_t i = 0; i < buffer->count; i++) {
    uint64_t edge =
        period && i % parts == 0 ? edge_bits(type, i / parts / period) : random_or_edge(&trial->random, type);
    set_bits(buffer, i, draw(trial, type, edge));
  }
  return buffer;
}

// Signed overflow is undefined, so b shrinks until there is none.
static void expect_integer(Buffer *d, size_t index, const Buffer *a, Buffer *b, const Buffer *c) {
  int64_t factor = (int64_t)get_value(a, index), other = (int64_t)get_value(b, index);
  int64_t addend = (int64_t)get_value(c, index);
  while (factor * other < INT32_MIN || factor * other > INT32_MAX || factor * other + addend < INT32_MIN ||
         factor * other + addend > INT32_MAX)
    other /= 2;
  set_value(b, index, (double)other);
  expect_value(d, index, (double)(factor * other + addend));
}

// Part `part` of a product sums a[i]·b[j] over all i + j of its parity, negated where both are imaginary.
static void expect_part(const Trial *trial, const MultiplyAdd *form, Buffer *d, size_t thread, size_t part) {
  const Buffer *a = &trial->buffers[0], *b = &trial->buffers[1], *c = &trial->buffers[2];
  double left[2], right[2];
  size_t terms = 0, index = thread * form->d_parts + part;
  for (size_t i = 0; i < form->a_parts; i++) {
    size_t j = i ^ part;
    if (j >= form->b_parts) continue;
    left[terms] = (i && j ? -1 : 1) * get_value(a, thread * form->a_parts + i);
    right[terms++] = get_value(b, thread * form->b_parts + j);
  }
  DotFormat format = {form->factor, form->factor, form->sum, form->sum, ACCUMULATE_ROUNDED, ROUND_rn};
  Estimate estimate = float_dot_product(&format, left, right, terms, get_value(c, index));
  if (trial->index == MULTIPLY_ADD_EXACT)
    expect_value(d, index, estimate.value);
  else if (trial->index == MULTIPLY_ADD_ONE_ROUNDING)
    expect_value(d, index, ordered_dot_product(form->sum, left, right, terms, get_value(c, index)));
  else if (isinf(estimate.bound))
    expect_anything(d, index);
  else
    expect_near(d, index, estimate.value, estimate.bound);
}

static void leave_one_rounding(const MultiplyAdd *form, Buffer *a, Buffer *b) {
  for (size_t i = 0; i < a->count; i++) {
    bool left_out = form->a_parts * form->b_parts > 2 && i % 2 == i / 2 % 2;
    set_value(a, i, left_out ? 0 : shortened(form->sum, get_value(a, i)));
  }
  for (size_t i = 0; i < b->count; i++) set_value(b, i, shortened(form->sum, get_value(b, i)));
}

void prepare_multiply_add(Trial *trial, const void *multiply_add) {
  const MultiplyAdd *form = multiply_add;
  launch_threads(trial, THREADS);
  Buffer *a = add_operand(trial, "a", ROLE_INPUT, form->factor, form->a_parts, edge_count(form->factor));
  Buffer *b = add_operand(trial, "b", ROLE_INPUT, form->factor, form->b_parts, 1);
  Buffer *c = form->aliased ? add_operand(trial, "d", ROLE_OUTPUT, form->sum, form->d_parts, 0)
                            : add_operand(trial, "c", ROLE_INPUT, form->sum, form->d_parts, 0);
  Buffer *d = form->aliased ? c : add_buffer(trial, "d", ROLE_OUTPUT, form->sum, c->count);
  if (trial->index == MULTIPLY_ADD_ONE_ROUNDING && is_float(d->type)) leave_one_rounding(form, a, b);
  for (size_t i = 0; i < d->count; i++) {
    if (is_float(d->type))
      expect_part(trial, form, d, i / form->d_parts, i % form->d_parts);
    else
      expect_integer(d, i, a, b, c);
  }
}

static const Case cases[] = {MULTIPLY_ADDS(MULTIPLY_ADD_CASES)};
DEFINE_CASES(simt, multiply_add, NULL, cases);
