// Device printf is no mere builtin of the compiler: it must work where builtins are turned off.
//
// BUILD-MODE: once-per-toolchain
// ADDITIONAL_COMPILE_FLAGS: %if nvcc %{ -Xcompiler %} -fno-builtin
#include "../Inputs/support.cuh"

__global__ void show(int value) { printf("%d\n", value); }

int main() {
  show<<<1, 1>>>(7);
  return finish();
}
