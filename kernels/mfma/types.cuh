// The vector types that clang's matrix built-ins take. bf16 travels as 16-bit integers, and 8-bit values in whole
// words.
#pragma once

#include "warpcheck.cuh"

typedef _Float16 f16;

template <class T, int count> struct VectorOf {
  typedef T type __attribute__((ext_vector_type(count)));
};
template <class T> struct VectorOf<T, 1> {
  typedef T type;
};
template <class T, int count> using Vector = typename VectorOf<T, count>::type;

// A lane's share of a matrix, by the name of its elements' type.
template <int count> using Lanes_f64 = Vector<f64, count>;
template <int count> using Lanes_f32 = Vector<f32, count>;
template <int count> using Lanes_tf32 = Vector<f32, count>;
template <int count> using Lanes_f16 = Vector<f16, count>;
template <int count> using Lanes_bf16 = Vector<s16, count>;
template <int count> using Lanes_s32 = Vector<s32, count>;
template <int count> using Lanes_s8 = Vector<s32, count / 4>;
template <int count> using Lanes_u8 = Vector<s32, count / 4>;
template <int count> using Lanes_s4 = Vector<s32, count / 8>;
template <int count> using Lanes_u4 = Vector<s32, count / 8>;
template <int count> using Lanes_e4m3fnuz = Vector<s32, count / 4>;
template <int count> using Lanes_e5m2fnuz = Vector<s32, count / 4>;

// The dense built-ins take eight bytes as one integer.
template <class T> __device__ inline T dense_operand(T fragment) { return fragment; }
__device__ inline s64 dense_operand(Vector<s32, 2> bytes) { return __builtin_bit_cast(s64, bytes); }
