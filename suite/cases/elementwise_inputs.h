// Operands for elementwise cases, as bit patterns. An integer is extended to 128 bits.
#pragma once

#include "suite/cases/elementwise.h"

typedef enum {
  AIM_ANYWHERE,
  AIM_SURVEY, // floats in each of the ranges between which a library function changes its method
  AIM_HARD,   // the rare operands on which a routine needs its last bits, or its steps of correction
} Aim;

// What one number is drawn for.
typedef struct {
  Random *random;
  OperandKind kind;
  Type result;     // whose ties and limits are worth hitting
  u128 related[2]; // earlier numbers of the same type, the latest first: operands, or a sweep's constant
  bool is_short;   // a few bits near 1, so that sums and products are exact
  Aim aim;
  bool fast_math;
} Draw;

size_t operand_edge_count(OperandKind);
u128 operand_edge(OperandKind, size_t index);
u128 draw_operand(const Draw *);

// Truncates to the kind's width, and extends an integer.
u128 fitted(OperandKind, u128 bits);
// Whether fast-math has no licence to mistreat this float operand, or a product of a few like it.
bool suits_fast_math(Type, double value);
