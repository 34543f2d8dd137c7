// Compares what a launch left in a trial's buffers with what the references expect, and says how they differ.
#pragma once

#include "suite/cases/trial.h"
#include "suite/worker/outcome.h"

// Concludes FAIL and returns false if any element is wrong.
bool compare_trial(const Trial *, Outcome *);

// Folds in the outputs on which a GPU and the CPU executor must agree.
uint64_t digest_outputs(uint64_t digest, const Trial *);

// Every NaN becomes one pattern.
uint64_t canonical_bits(Type, uint64_t bits);

typedef struct {
  char text[32];
} Decimal;

// With enough digits to tell the value from its neighbours.
Decimal to_decimal(Type, uint64_t bits);
