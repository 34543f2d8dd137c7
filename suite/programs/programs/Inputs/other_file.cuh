// What the two files of separate_compilation.cu share.
#pragma once

#include "../../Inputs/support.cuh"

extern __device__ int defined_in_main;
extern __constant__ int defined_in_other[2];
__device__ int add_from_other(int value);
void launch_in_other();

// Both files define it, and the linker must leave one counter.
template <class T> __device__ __noinline__ T count_calls() {
  static T calls = 0;
  return ++calls;
}
