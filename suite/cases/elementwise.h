// Elementwise cases: d[i] = f(a[i], b[i], c[i], e[i]). A variant is one row of a list that kernels/elementwise.cuh
// turns into a kernel, and elementwise_table.h into a reference function and a case. R is the kind of the result
// and `operands` a parenthesized list of kinds (kernels/operands.def).
//
//   PLAIN(name, R, operands, expression)                     C++ to the kernel, and C to the reference
//   SWEEP(name, R, operands, K, CONSTANTS, expression)       the same, for each constant `k` of type K in a list
//   CALL(name, features, R, operands, expression, reference)
//   CALL_NEEDING(instructions, name, ...)                    a CALL whose code must hold these: see case.h
//   PTX(name, features, R, operands, mnemonic, reference)    one instruction, with the operands in order
//   PTX_TEXT(name, features, R, operands, text, reference)
//
// A reference is exact and holds for all operands, unless it says otherwise with the macros below.
#pragma once

#include "suite/cases/case.h"
#include "suite/reference/integer.h"
#include "suite/reference/rounded.h"

#include <math.h>

typedef float f32;
typedef double f64;

enum { MAX_OPERANDS = 4, UNIFORM_TRIALS = 48 };

typedef enum { STYLE_NUMBER, STYLE_COUNT, STYLE_PACKED, STYLE_WORD, STYLE_UNIFORM } OperandStyle;

typedef struct {
  Type type;
  unsigned elements; // of that type, for each thread; 0 ends a list of kinds
  unsigned bits;
  OperandStyle style;
} OperandKind;

typedef struct {
  s128 integer;
  double real;
} Scalar;

// One call of a reference.
typedef struct {
  Scalar operands[MAX_OPERANDS], constant;
  Type type;     // of the result
  unsigned part; // of a packed result
  bool fast_math;

  Scalar result;
  bool excluded;                   // other operands are drawn instead
  double ulps, relative, absolute; // the error allowed, which is their sum
} Sample;

typedef struct {
  void (*reference)(Sample *);
  const struct Spelling *spelling;
  OperandKind result, operands[MAX_OPERANDS];
  OperandKind constant_kind;
  const void *constants;
  size_t constant_count;
  int plain_trials, survey_trials; // and any later one is of hard operands: see elementwise_inputs.h
} Elementwise;

void prepare_elementwise(Trial *, const void *elementwise);

// The operands are tried only where the condition holds. The value is not evaluated elsewhere.
#define WHERE(condition, value) ((condition) ? (value) : (sample->excluded = true, 0))
#define ASSUMING WHERE

// Bounds, from the result as correctly rounded.
#define ULPS(count, value) (sample->ulps = (count), (value))
#define RELATIVE(error, value) (sample->relative = (error), (value))
#define ABSOLUTE(error, value) (sample->absolute = (error), (value))
#define FAST_MATH_ULPS(count, value) ULPS(sample->fast_math ? (count) : 0, value)

// A product and a sum may be contracted, by the compiler or by ptxas. Where that changes nothing, this is exact.
#define OR_FUSED(value, fused) either_value(sample, value, fused)
double either_value(Sample *, double value, double other);

// Fast-math may reassociate this, so it is then tried only on operands small enough for every order to be exact.
#define STRICT(value) WHERE(!sample->fast_math || has_short_operands(sample), value)
bool has_short_operands(const Sample *);

// Correctly rounded to the result's type. `mode` is rn, rz, rm or rp.
#define ROUNDED(mode, a) rounded_value(sample->type, ROUND_##mode, a)
#define FROM_INTEGER(mode, a) rounded_integer(sample->type, ROUND_##mode, a)
#define SUM(mode, a, b) rounded_sum(sample->type, ROUND_##mode, a, b)
#define PRODUCT(mode, a, b) rounded_product(sample->type, ROUND_##mode, a, b)
#define FUSED(mode, a, b, c) rounded_fma(sample->type, ROUND_##mode, a, b, c)
#define QUOTIENT(mode, a, b) rounded_quotient(sample->type, ROUND_##mode, a, b)
#define ROOT(mode, a) rounded_root(sample->type, ROUND_##mode, a)
#define INTEGRAL(mode, a) integral_value(ROUND_##mode, a)

// PTX's modifiers. The manual does not say whether .ftz flushes a result that is rounded up to the smallest normal
// number, nor whether .sat and .relu keep -0, so those are left out.
#define FLUSHED(a) flushed(sample->type, a)
#define FTZ(value) \
  FLUSHED(other_than(sample, smallest_normal(sample->type), other_than(sample, -smallest_normal(sample->type), value)))
#define SAT(value) clamped_to_unit(other_than(sample, -0.0, value))
#define RELU(value) rectified(other_than(sample, -0.0, value))
#define SATFINITE(value) clamped_to_finite(sample->type, value)
double other_than(Sample *, double excluded, double value);

// Conditions under which C defines an operation. `operation` is add, sub or mul.
#define PROMOTED(a, b) __typeof__((a) + (b))
#define NO_OVERFLOW(operation, a, b) \
  ((PROMOTED(a, b))-1 > 0 || !__builtin_##operation##_overflow(a, b, &(PROMOTED(a, b)){0}))
#define DIVISIBLE(a, b) ((b) != 0 && ((b) != (__typeof__(b))-1 || NO_OVERFLOW(sub, 0, a)))
#define IN_RANGE(T, a) truncates_into(BITS(T), (T)-1 < 1, a)
