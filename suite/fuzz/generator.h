// What the parts of the generator share. Each kernel draws a palette first: a few types, operations, constants and
// kinds of statement, to which it then keeps. So the same operations meet again and again, as folds need, and a common
// bug spoils few kernels. As in inputs.h, an expression of C may draw at most one random value.
#pragma once

#include "suite/fuzz/tree.h"

enum { PALETTE_TYPES = 3, PALETTE_OPERATIONS = 12, PALETTE_COLLECTIVES = 2, ORDINARY_VARIABLES = 6 };

// Which lanes a collective may name at this point: all, none, or those in the variable of that slot.
enum { ALL_LANES = -1, UNKNOWN_LANES = -2 };

typedef struct {
  int lanes;
  bool whole_block; // all threads get here together, so there may be a barrier
  unsigned nesting, loops;
  uint32_t readable; // variables
} Scope;

typedef struct {
  Program *program;
  Random random;
  size_t node_budget;
  Scope scope;

  Type types[PALETTE_TYPES];
  const Operation *operations[PALETTE_OPERATIONS], *collectives[PALETTE_COLLECTIVES];
  unsigned operation_count, collective_count;
  uint32_t forms;                // a bit for each optional form that this kernel has
  unsigned constant_percent;     // of leaves
  u128 constants[TYPE_COUNT][2]; // the latest of each type, near which others and inputs are drawn
  uint32_t unread;               // variables, which are preferred so that little code is dead
  unsigned variable_count, outputs;
} Generator;

static inline unsigned below(Generator *generator, unsigned limit) { return random_below(&generator->random, limit); }
static inline bool chance(Generator *generator, unsigned percent) { return below(generator, 100) < percent; }
static inline bool has_form(const Generator *generator, Form form) { return generator->forms >> form & 1; }

void draw_palette(Generator *);
Type draw_type(Generator *);

Node *draw_input(Generator *, Type, OperandKind);
Node *constant_node(Program *, Type, uint64_t bits);
Node *operation_node(Program *, const Operation *);
Node *variable_node(Program *, unsigned slot);
Node *lanes_node(Generator *);

// Its type may differ from the one asked for, but converts to it without a range to check.
Node *draw_expression(Generator *, Type, unsigned depth);
// The same in all lanes of a wave.
Node *draw_uniform(Generator *, Type);
Node *draw_condition(Generator *);

// Changes the nodes that are undefined until none is.
void repair_program(Generator *);

// `program` must be zeroed, but for its nodes. The result has been evaluated, and is free of undefined behaviour.
void generate_program(Program *program, Target, uint64_t seed, uint64_t index);
