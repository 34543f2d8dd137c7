// Writes an asm statement whose operands are vectors of registers, given only how long each vector is.
#pragma once

#include "warpcheck.cuh"

#include "mma/spelling.def"

// The C type and the constraint of a register that holds elements of a type.
#define REGISTER_f32 ~, f32, "f"
#define REGISTER_f64 ~, f64, "d"
#define REGISTER_TYPE(type) WC_SECOND_OF(REGISTER_##type, u32, ~)
#define CONSTRAINT(type) THIRD_OF(REGISTER_##type, ~, "r", ~)
#define THIRD(first, second, third, ...) third
#define THIRD_OF(...) THIRD(__VA_ARGS__)

// One lane's part of a fragment, aligned so that it moves in few instructions.
template <typename Register, int count> struct alignas(count * sizeof(Register)) Registers {
  Register at[count];
};

#define BIND_1(constraint, array) constraint(array[0])
#define BIND_2(constraint, array) BIND_1(constraint, array), constraint(array[1])
#define BIND_4(constraint, array) BIND_2(constraint, array), constraint(array[2]), constraint(array[3])
#define BIND_8(constraint, array) \
  BIND_4(constraint, array), constraint(array[4]), constraint(array[5]), constraint(array[6]), constraint(array[7])
#define BIND(count, constraint, array) BIND_##count(constraint, array)

// The preprocessor cannot count, so operand numbers are taken from the front of this list.
#define NUMBERS \
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, \
      31, 32, 33, 34
#define AFTER_1(first, ...) __VA_ARGS__
#define AFTER_2(first, second, ...) __VA_ARGS__
#define AFTER_4(first, second, third, fourth, ...) __VA_ARGS__
#define AFTER_8(first, second, third, fourth, ...) AFTER_4(__VA_ARGS__)
#define AFTER(count, ...) AFTER_##count(__VA_ARGS__)
#define NAME_1(first, ...) "%" #first
#define NAME_2(first, second, ...) "%" #first ", %" #second
#define NAME_4(first, second, ...) NAME_2(first, second, ~) ", " NAME_2(__VA_ARGS__)
#define NAME_8(first, second, third, fourth, ...) NAME_4(first, second, third, fourth, ~) ", " NAME_4(__VA_ARGS__)
#define VECTOR(count, ...) "{" NAME_##count(__VA_ARGS__) "}"
#define OPERAND(...) NAME_1(__VA_ARGS__)
#define CALL(macro, ...) macro(__VA_ARGS__)

// d, a, b and c are arrays, and `counts` is (d, a, b, c) in registers. TAIL(numbers...) is the text of any further
// operands, and `tail_bindings` binds them: (, "r"(e)).
#define MULTIPLY_ASM(mnemonic, d_type, input_type, c_type, counts, d, a, b, c, TAIL, tail_bindings) \
  MULTIPLY_SPREAD(mnemonic, d_type, input_type, c_type, WC_KEEP counts, d, a, b, c, TAIL, tail_bindings)
#define MULTIPLY_SPREAD(...) MULTIPLY_COUNTED(__VA_ARGS__)
#define MULTIPLY_COUNTED(mnemonic, d_type, input_type, c_type, ds, as, bs, cs, d, a, b, c, TAIL, tail_bindings) \
  asm volatile(mnemonic " " VECTOR(ds, NUMBERS) ", " VECTOR(as, AFTER(ds, NUMBERS)) ", " \
               VECTOR(bs, AFTER(as, AFTER(ds, NUMBERS))) ", " VECTOR(cs, AFTER(bs, AFTER(as, AFTER(ds, NUMBERS)))) \
               CALL(TAIL, AFTER(cs, AFTER(bs, AFTER(as, AFTER(ds, NUMBERS))))) ";" \
               : BIND(ds, "=" CONSTRAINT(d_type), d) \
               : BIND(as, CONSTRAINT(input_type), a), BIND(bs, CONSTRAINT(input_type), b), \
                 BIND(cs, CONSTRAINT(c_type), c) WC_KEEP tail_bindings)
#define NO_TAIL(...) ""

// The parameters (a, b, c, d) of a kernel whose case has laid out each lane's registers.
#define FRAGMENT_PARAMETERS(d_type, input_type, c_type, counts) \
  CALL(COUNTED_PARAMETERS, d_type, input_type, c_type, WC_KEEP counts)
#define COUNTED_PARAMETERS(d_type, input_type, c_type, ds, as, bs, cs) \
  const Registers<REGISTER_TYPE(input_type), as> *a, const Registers<REGISTER_TYPE(input_type), bs> *b, \
      const Registers<REGISTER_TYPE(c_type), cs> *c, Registers<REGISTER_TYPE(d_type), ds> *d

#define MULTIPLY_FRAGMENTS(mnemonic, d_type, input_type, c_type, counts, TAIL, tail_bindings) \
  const unsigned lane = threadIdx.x; \
  MULTIPLY_ASM(mnemonic, d_type, input_type, c_type, counts, d[lane].at, a[lane].at, b[lane].at, c[lane].at, TAIL, \
               tail_bindings)

// For the variants of dense.def.
#define DENSE_KERNEL(a_type, b_type, d_type, c_type, rows, depth, a_layout, b_layout, modifier, counts, feature) \
  KERNEL(DENSE_NAME(a_type, b_type, d_type, c_type, rows, depth, a_layout, b_layout, modifier), \
         (FRAGMENT_PARAMETERS(d_type, a_type, c_type, counts)), \
               MULTIPLY_FRAGMENTS(MMA_TEXT("", rows, depth, a_layout, b_layout, "", d_type, a_type, b_type, c_type, \
                                           modifier), \
                                  d_type, a_type, c_type, counts, NO_TAIL, ()))
