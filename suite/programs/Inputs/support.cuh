// What the suite's programs share. It includes little, since each header is parsed again for every test.
#pragma once

#include <stdio.h>
#include <string.h>

// Waits for the kernels, so that what they printed comes out. Returns main's exit status.
inline int finish() {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  if (error != cudaSuccess) printf("%s\n", cudaGetErrorName(error));
  return error != cudaSuccess;
}

// Zeroed memory that both sides can use. It lasts until the program ends.
template <class T> T *managed(size_t count = 1) {
  T *memory = nullptr;
  if (cudaMallocManaged(&memory, count * sizeof(T)) == cudaSuccess) memset((void *)memory, 0, count * sizeof(T));
  return memory;
}
