// The operations that generated expressions are made of. Each is a small device function with a reference: a row of
// one of the suite's elementwise lists (catalog.c), or an operation across a wave (collectives.c).
#pragma once

#include "suite/cases/elementwise.h"
#include "suite/fuzz/target.h"

// A collective's operands in one wave. The first names the lanes that take part, and has been checked.
typedef struct {
  const uint64_t *operands[MAX_OPERANDS];
  unsigned size;
  bool undefined;
} Wave;

typedef struct Operation Operation;
struct Operation {
  const char *name;     // that of its case in the suite, if it has one
  const char *function; // its name in a kernel
  const char *body;     // of that function, whose parameters are a, b, c and e
  const char *preamble; // what the body needs at file scope, or NULL
  unsigned features;
  unsigned arity;
  Type result, operands[MAX_OPERANDS]; // each is bool (TYPE_b1), an integer of 8 to 64 bits, f32 or f64
  OperandKind kinds[MAX_OPERANDS];     // what the operands hold, for drawing them

  const Elementwise *row;
  uint64_t (*across)(const Operation *, Wave *, unsigned lane);
  unsigned uniform_operands; // a bit for each that must be the same in all lanes
  unsigned option;           // for `across`
};

typedef struct {
  VECTOR(Operation) operations;
  unsigned weight;
  bool by_type; // it has the same operations for many types, of which a kernel should take those of its own types
} OperationGroup;

enum { GROUP_OPERATORS = 0, GROUP_COUNT = 12 };
const OperationGroup *elementwise_groups(void);
const OperationGroup *collective_group(void);

// The operation that confines a value further for each `step`, or NULL where there is none.
enum { TAMING_STEPS = 3 };
const Operation *taming_operation(Type, unsigned step);
const Operation *everyday_operation(const char *stem, Type);

// Returns false where the result is undefined, or may be any of several.
bool apply_row(const Operation *, const uint64_t operands[MAX_OPERANDS], uint64_t *result);

const char *device_type_name(Type);
OperandKind plain_kind(Type);
