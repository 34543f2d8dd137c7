// libFuzzer's own mutations work on bytes, and nearly always break the syntax, so that nothing runs. These swap whole
// words and lines, and put numbers at their boundaries, which keeps most inputs running.
#include "support/support.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

typedef struct {
  const uint8_t *start;
  size_t size;
} Span;

typedef struct {
  uint8_t *bytes;
  size_t size, capacity;
  unsigned seed;
} Input;

typedef bool Belongs(uint8_t);
static bool is_in_word(uint8_t c) { return isalnum(c) || c == '_' || c == '%' || c == '$'; }
static bool is_in_number(uint8_t c) { return isdigit(c); }
static bool is_in_line(uint8_t c) { return c != '\n'; }

static size_t random_below(Input *input, size_t limit) { return limit ? rand_r(&input->seed) % limit : 0; }
static Span whole(const Input *input) { return (Span){input->bytes, input->size}; }

static Span random_span(Input *input, Span text, Belongs *belongs) {
  const uint8_t *start = text.start + random_below(input, text.size), *limit = text.start + text.size;
  while (start < limit && !belongs(*start)) start++;
  const uint8_t *end = start;
  while (start > text.start && belongs(start[-1])) start--;
  while (end < limit && belongs(*end)) end++;
  return (Span){start, end - start};
}

static void replace(Input *input, Span old, Span new) {
  uint8_t copy[1024];
  if (new.size > sizeof copy || input->size - old.size + new.size > input->capacity) return;
  memcpy(copy, new.start, new.size);
  size_t offset = old.start - input->bytes;
  memmove(input->bytes + offset + new.size, old.start + old.size, input->size - offset - old.size);
  memcpy(input->bytes + offset, copy, new.size);
  input->size += new.size - old.size;
}

// Near a power of two, most often a small one.
static void change_number(Input *input) {
  uint64_t power = UINT64_C(1) << random_below(input, random_below(input, 2) ? 9 : 64);
  char number[24];
  int length = snprintf(number, sizeof number, "%s%ju", random_below(input, 8) ? "" : "-",
                        (uintmax_t)(power + random_below(input, 3) - 1));
  Span old = random_span(input, whole(input), random_below(input, 4) ? is_in_number : is_in_word);
  replace(input, old, (Span){(const uint8_t *)number, length});
}

// A modifier tends to give way to a modifier, and a register to a register: what precedes them is alike.
static void borrow_word(Input *input, Span donor) {
  enum { TRIES = 8 };
  Span old = random_span(input, whole(input), is_in_word), new = old;
  for (int i = 0; i < TRIES; i++) {
    new = random_span(input, donor, is_in_word);
    if (old.start > input->bytes && new.start > donor.start && old.start[-1] == new.start[-1]) break;
  }
  replace(input, old, new);
}

static void borrow_line(Input *input, Span donor) {
  Span place = random_span(input, whole(input), is_in_line), line = random_span(input, donor, is_in_line);
  bool inserts = random_below(input, 2) && line.start + line.size < donor.start + donor.size;
  replace(input, (Span){place.start, inserts ? 0 : place.size}, (Span){line.start, line.size + inserts});
}

static void borrow_own_word(Input *input) { borrow_word(input, whole(input)); }
static void borrow_own_line(Input *input) { borrow_line(input, whole(input)); }
static void drop_line(Input *input) {
  replace(input, random_span(input, whole(input), is_in_line), (Span){input->bytes, 0});
}
static void change_header(Input *input) { input->bytes[random_below(input, 2)] = random_below(input, 256); }
static void change_bytes(Input *input) { input->size = LLVMFuzzerMutate(input->bytes, input->size, input->capacity); }

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  static void (*const mutations[])(Input *) = {change_number,   change_number,   change_number, borrow_own_word,
                                               borrow_own_word, borrow_own_line, drop_line,     change_header,
                                               change_bytes,    change_bytes};
  Input input = {bytes, size, capacity, seed};
  mutations[random_below(&input, COUNT_OF(mutations))](&input);
  return input.size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *result, size_t capacity, unsigned seed) {
  if (first_size > capacity) return 0;
  Input input = {memcpy(result, first, first_size), first_size, capacity, seed};
  (random_below(&input, 2) ? borrow_word : borrow_line)(&input, (Span){second, second_size});
  return input.size;
}
