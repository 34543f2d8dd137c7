// Turns the rows of an elementwise variant list into kernels: d[i] = f(a[i], b[i], c[i], e[i]), a thread an element.
// suite/cases/elementwise.h describes the rows, and turns the same ones into cases.
#pragma once

#include "warpcheck.cuh"

#include "operands.def"

#define DEVICE_TYPE_COLUMN(type, ...) type
#define CONSTRAINT_COLUMN(type, reference_type, constraint, ...) constraint
#define DEVICE_TYPE(kind) OPERAND_##kind(DEVICE_TYPE_COLUMN)
#define CONSTRAINT(kind) OPERAND_##kind(CONSTRAINT_COLUMN)

#define OPERAND_PARAMETER(kind, name, index) const DEVICE_TYPE(kind) IF_UNIFORM(kind, name, *name##_elements)
#define LOAD_OPERAND(kind, name, index) IF_UNIFORM(kind, , DEVICE_TYPE(kind) name = name##_elements[i];)
#define ASM_INPUT(kind, name, index) CONSTRAINT(kind)(name)

#define ELEMENTWISE_KERNEL(name, R, operands, ...) \
  KERNEL(name, (DEVICE_TYPE(R) *d, EACH_OPERAND(OPERAND_PARAMETER, COMMA, operands)), \
         unsigned i = thread_index(); __VA_ARGS__)
#define LOAD_OPERANDS(operands) EACH_OPERAND(LOAD_OPERAND, NOTHING, operands)
#define EVALUATE(R, operands, expression) LOAD_OPERANDS(operands) d[i] = (DEVICE_TYPE(R))(expression);

#define CALL(name, features, R, operands, expression, reference) \
  ELEMENTWISE_KERNEL(name, R, operands, EVALUATE(R, operands, expression))
#define PLAIN(name, R, operands, expression) CALL(name, NULL, R, operands, expression, ~)

// k is not const, or the front end would warn of what the optimiser is meant to find, such as `a < 0u`.
#define SWEEP_STEP(constant, K, R, operands, expression) \
  { K k = (K)(constant); EVALUATE(R, operands, expression) i += SWEEP_THREADS; }
#define SWEEP(name, R, operands, K, CONSTANTS, expression) \
  ELEMENTWISE_KERNEL(name, R, operands, CONSTANTS(SWEEP_STEP, K, K, R, operands, expression))

#define PTX_TEXT(name, features, R, operands, text, reference) \
  ELEMENTWISE_KERNEL(name, R, operands, LOAD_OPERANDS(operands) DEVICE_TYPE(R) result; \
                     asm(text : "=" CONSTRAINT(R)(result) : EACH_OPERAND(ASM_INPUT, COMMA, operands)); d[i] = result)

#define ASM_OPERANDS_1 " %0, %1;"
#define ASM_OPERANDS_2 " %0, %1, %2;"
#define ASM_OPERANDS_3 " %0, %1, %2, %3;"
#define ASM_OPERANDS_4 " %0, %1, %2, %3, %4;"
#define ASM_OPERANDS(...) BY_ARITY(ASM_OPERANDS_, __VA_ARGS__)
#define PTX(name, features, R, operands, mnemonic, reference) \
  PTX_TEXT(name, features, R, operands, mnemonic ASM_OPERANDS operands, ~)

// What an expression says to its case means nothing to its kernel.
#define WHERE(condition, value) (value)
#define STRICT(value) (value)
#define FAST_MATH_ULPS(ulps, value) (value)
#define OR_FUSED(value, fused) (value)
// Except this, which also tells the compiler.
#define ASSUMING(condition, value) (__builtin_assume(condition), (value))
