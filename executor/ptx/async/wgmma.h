// wgmma.mma_async, in two halves: the product (wgmma.c), and the rules of its asynchrony (wgmma_order.c).
#pragma once

#include "executor/ptx/async/operation.h"
#include "executor/ptx/tensor/multiply.h"

typedef struct {
  Multiply multiply; // for one warp's 16 rows; the fragment of D covers eight columns
  unsigned accumulator_count;
  bool a_in_registers;
  bool negated[2], transposed[2]; // of A and B
} Wgmma;

// Faults if the instruction lacks a fence before it, or if its accumulators are plainly used before a wait.
void check_wgmma_order(Warp *, const Instruction *);
