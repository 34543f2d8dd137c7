#include "suite/reference/atomic.h"

#include <math.h>

static bool is_below(Type type, uint64_t a, uint64_t b) {
  if (type_info[type].kind == KIND_UNSIGNED) return a < b;
  if (type_info[type].kind == KIND_SIGNED) return integer_value(type, a) < integer_value(type, b);
  double x = number_value(type, a), y = number_value(type, b);
  return x < y || (x == y && signbit(x) && !signbit(y));
}

// A NaN loses to a number.
static uint64_t choose(Type type, bool keeps_old, uint64_t old, uint64_t operand) {
  if (isnan(number_value(type, old))) return operand;
  return keeps_old || isnan(number_value(type, operand)) ? old : operand;
}

// A double has more than twice the precision of each narrower type, so rounding its sum again does no harm.
static uint64_t sum(Type type, uint64_t a, uint64_t b) {
  return is_float(type) ? number_bits(type, number_value(type, a) + number_value(type, b)) : a + b;
}

uint64_t atomic_result(AtomicOperation operation, Type type, uint64_t old, uint64_t operand, uint64_t compared) {
  const uint64_t results[] = {
      [ATOMIC_add] = sum(type, old, operand),
      [ATOMIC_sub] = sum(type, old, is_float(type) ? operand ^ (type_mask(type) / 2 + 1) : -operand),
      [ATOMIC_and] = old & operand,
      [ATOMIC_or] = old | operand,
      [ATOMIC_xor] = old ^ operand,
      [ATOMIC_min] = choose(type, is_below(type, old, operand), old, operand),
      [ATOMIC_max] = choose(type, is_below(type, operand, old), old, operand),
      [ATOMIC_inc] = old < operand ? old + 1 : 0,
      [ATOMIC_dec] = old >= 1 && old <= operand ? old - 1 : operand,
      [ATOMIC_nand] = ~(old & operand),
      [ATOMIC_exch] = operand,
      [ATOMIC_cas] = old == compared ? operand : old,
      [ATOMIC_load] = old,
  };
  return results[operation] & type_mask(type);
}
