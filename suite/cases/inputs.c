#include "suite/cases/inputs.h"

#include "suite/cases/digest.h"

#include <math.h>

enum { INTEGER_EDGES = 12, FLOAT_EDGES = 16 };

uint64_t random_bits(Random *random) { return digest_word(0, random->state++ * UINT64_C(0x9e3779b97f4a7c15)); }

uint64_t random_below(Random *random, uint64_t limit) { return random_bits(random) % limit; }

int64_t random_between(Random *random, int64_t lowest, int64_t highest) {
  return (int64_t)((uint64_t)lowest + random_below(random, (uint64_t)highest - (uint64_t)lowest + 1));
}

uint64_t random_float(Random *random, Type type, int lowest_exponent, int highest_exponent) {
  uint64_t bits = random_bits(random);
  double significand = 1 + times_power_of_two((double)(bits >> 12), -52);
  double value = times_power_of_two(significand, (int)random_between(random, lowest_exponent, highest_exponent));
  return round_to_float(type, bits & 1 ? -value : value, ROUND_rz);
}

size_t edge_count(Type type) { return is_float(type) ? FLOAT_EDGES : INTEGER_EDGES; }

static uint64_t integer_edge(Type type, size_t index) {
  uint64_t all = type_mask(type), top = all / 2 + 1, half = UINT64_C(1) << type_info[type].bits / 2;
  const uint64_t edges[INTEGER_EDGES] = {0, 1,       all,  top,      top - 1,  top + 1,
                                         2, all - 1, half, half - 1, half / 2, all / 3};
  return edges[index] & all;
}

static uint64_t float_edge(Type type, size_t index) {
  double tiny = unit_in_last_place(type, 0), normal = smallest_normal(type), epsilon = unit_in_last_place(type, 1);
  double huge = largest_finite(type);
  const double edges[FLOAT_EDGES] = {
      0,     -0.0,          1,      -1,          INFINITY,        -INFINITY, NAN,  tiny,
      -tiny, normal - tiny, normal, 1 + epsilon, 1 - epsilon / 2, -2.5,      huge, -huge};
  return number_bits(type, edges[index]);
}

uint64_t edge_bits(Type type, size_t index) {
  return is_float(type) ? float_edge(type, index % FLOAT_EDGES) : integer_edge(type, index % INTEGER_EDGES);
}

uint64_t random_or_edge(Random *random, Type type) {
  if (random_below(random, 4) == 0) return edge_bits(type, random_below(random, edge_count(type)));
  const TypeInfo *info = &type_info[type];
  if (!is_float(type)) return random_bits(random) & type_mask(type);
  return random_bits(random) >> (63 - info->exponent_bits - info->fraction_bits) << info->padding_bits;
}
