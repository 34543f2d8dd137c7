// What an atomic operation leaves in memory.
#pragma once

#include "suite/reference/number.h"

// Lower case, so that a variant list can paste one token into a name and a mnemonic. The result of those before
// `inc` does not depend on the order in which threads apply them.
typedef enum {
  ATOMIC_add,
  ATOMIC_sub,
  ATOMIC_and,
  ATOMIC_or,
  ATOMIC_xor,
  ATOMIC_min,
  ATOMIC_max,
  ATOMIC_inc,
  ATOMIC_dec,
  ATOMIC_nand,
  ATOMIC_exch,
  ATOMIC_cas,
  ATOMIC_load,
} AtomicOperation;

// `compared` is only for cas. Floating-point sums round to nearest, and keep subnormals.
uint64_t atomic_result(AtomicOperation, Type, uint64_t old, uint64_t operand, uint64_t compared);
