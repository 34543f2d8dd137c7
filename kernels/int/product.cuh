// What the rows of product.def call.
#pragma once

#include "elementwise.cuh"

template <class T> struct Halves {
  T low, high;
};

template <class T, int constant> __device__ __forceinline__ Halves<T> halves_of_product(T a) {
  u64 product;
  if constexpr (T(-1) < T(1))
    asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "n"(constant));
  else
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "n"(constant));
  Halves<T> halves;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(halves.low), "=r"(halves.high) : "l"(product));
  return halves;
}

__device__ __forceinline__ s32 multiply_high(s32 a, s32 b) { return __mulhi(a, b); }
__device__ __forceinline__ u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
