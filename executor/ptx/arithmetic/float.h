// A floating-point instruction applies one function to each part of its sources. Flushing the sources, and
// clamping and packing the results, is the same for all of them.
#pragma once

#include "executor/ptx/arithmetic/float_type.h"

enum { MAX_FLOAT_SOURCES = 3 };

typedef struct FloatOperation FloatOperation;
typedef uint64_t FloatFunction(const FloatOperation *, const uint64_t *sources);

struct FloatOperation {
  FloatFunction *function;
  unsigned sources;
  FloatType type;
  Clamps clamps;
  SoftRounding rounding;
  const SoftFormat *narrow; // in mixed precision, of all sources but the last
  double (*approximated)(double);
  bool zeroes_out_of_bounds;                                 // fma.oob
  bool is_maximum, propagates_nan, by_magnitude, xors_signs; // min and max
};

// Copies the opcode's FloatOperation to the instruction's details.
FloatOperation *new_float_operation(Decoder *);
// Takes .ftz, the type and the operands.
Handler *finish_float_operation(Decoder *, FloatOperation *, PtxTypeSet allowed);
void run_float_operation(Warp *, const Instruction *);

// f64 instructions pass on the payload of a NaN source; the others return the canonical NaN.
uint64_t nan_result(const FloatOperation *, const uint64_t *sources);
