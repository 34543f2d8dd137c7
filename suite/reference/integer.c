// The integer references of integer.h.
#include "suite/reference/integer.h"

#include <string.h>

s128 wrapped(unsigned width, bool is_signed, u128 value) {
  u128 at_top = value << (128 - width);
  return is_signed ? (s128)at_top >> (128 - width) : (s128)(at_top >> (128 - width));
}

s128 clamped(s128 value, s128 lowest, s128 highest) {
  if (value > highest) return highest;
  return value < lowest ? lowest : value;
}

s128 saturated(Type type, s128 value) {
  s128 highest = type_mask(type);
  if (type_info[type].kind == KIND_UNSIGNED) return clamped(value, 0, highest);
  return clamped(value, -(highest / 2) - 1, highest / 2);
}

s128 distance(s128 a, s128 b) { return a > b ? a - b : b - a; }

static u64 bit_at(u64 value, u64 position) { return position < 64 ? value >> position & 1 : 0; }

int count_ones(u64 value) {
  int count = 0;
  for (; value; value &= value - 1) count++;
  return count;
}

int highest_one(u64 value) {
  int position = -1;
  for (; value; value >>= 1) position++;
  return position;
}

int lowest_one(u64 value) { return highest_one(value & -value); }

u64 reversed(unsigned width, u64 value) {
  u64 result = 0;
  for (unsigned i = 0; i < width; i++) result |= bit_at(value, width - 1 - i) << i;
  return result;
}

int nth_one(u32 mask, int base, s32 offset) {
  if (offset == 0) return bit_at(mask, base) ? base : -1;
  for (int position = 0; position < 32; position++) {
    if (!bit_at(mask, position) || (offset > 0 ? position < base : position > base)) continue;
    int lowest = offset > 0 ? base : position;
    if (count_ones(extracted_field(TYPE_u32, mask, lowest, distance(position, base) + 1)) == distance(offset, 0))
      return position;
  }
  return -1;
}

u64 extracted_field(Type type, u64 value, u32 position, u32 length) {
  u64 top = type_info[type].bits - 1, last = (u64)position + length - 1, result = 0;
  u64 fill = type_info[type].kind == KIND_SIGNED && length > 0 ? bit_at(value, last < top ? last : top) : 0;
  for (u64 i = 0; i <= top; i++)
    result |= (i < length && position + i <= top ? bit_at(value, position + i) : fill) << i;
  return result;
}

u64 inserted_field(u64 field, u64 into, u32 position, u32 length) {
  u64 result = 0;
  for (u64 i = 0; i < 64; i++)
    result |= (i >= position && i - position < length ? bit_at(field, i - position) : bit_at(into, i)) << i;
  return result;
}

s64 word_part(Type type, u32 word, unsigned index) { return integer_value(type, word >> index * type_info[type].bits); }

u32 permuted(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (unsigned i = 0; i < 4; i++) {
    s64 selector = word_part(TYPE_u4, selectors, i);
    s64 byte = word_part(TYPE_s8, selector % 8 < 4 ? a : b, selector % 4);
    result |= (u32)(u8)(selector < 8 ? byte : -(byte < 0)) << 8 * i;
  }
  return result;
}

static unsigned source_byte(const char *mode, unsigned selector, unsigned byte) {
  if (!strcmp(mode, "f4e")) return selector + byte;
  if (!strcmp(mode, "b4e")) return (selector + 8 - byte) % 8;
  if (!strcmp(mode, "ecl")) return byte < selector ? selector : byte;
  if (!strcmp(mode, "ecr")) return byte > selector ? selector : byte;
  return strcmp(mode, "rc16") ? selector : selector % 2 * 2 + byte % 2;
}

u32 permuted_by_mode(const char *mode, u32 a, u32 b, u32 selector) {
  u32 selectors = 0;
  for (unsigned byte = 0; byte < 4; byte++) selectors |= source_byte(mode, selector % 4, byte) << 4 * byte;
  return permuted(a, b, selectors);
}

s64 dot_product(Type a_parts, u32 a, Type b_parts, u32 b) {
  s64 sum = 0;
  for (int i = 0; i < 32 / type_info[a_parts].bits; i++) sum += word_part(a_parts, a, i) * word_part(b_parts, b, i);
  return sum;
}

s64 sum_of_distances(Type parts, u32 a, u32 b) {
  s64 sum = 0;
  for (int i = 0; i < 32 / type_info[parts].bits; i++) sum += distance(word_part(parts, a, i), word_part(parts, b, i));
  return sum;
}
