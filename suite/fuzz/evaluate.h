// Computes what a generated kernel must write, and whether it is free of undefined behaviour and races.
#pragma once

#include "suite/fuzz/tree.h"

typedef struct {
  Values values[TYPE_COUNT][OUTPUT_SLOTS];
  Threads written[TYPE_COUNT][OUTPUT_SLOTS];
} Outputs;

// Returns whether all is defined. Otherwise it marks each node at fault as `undefined`, and `outputs` means nothing.
bool evaluate_program(Program *, Outputs *outputs);
