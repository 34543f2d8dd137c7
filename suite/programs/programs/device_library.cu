// The C and C++ library that device code has: printf, the heap, and assert.
//
// BUILD-MODE: once-per-toolchain
#undef NDEBUG
#include "../Inputs/support.cuh"

#include <assert.h>
#include <new> // clang defines the device's operators new and delete here
#include <stdlib.h>

__global__ void formats(char letter, short small, long long large, float single, const double wide) {
  printf("%c|%hd|%5d|%-5d|%05d|%+lld|%#x|%llo|%%\n", letter, small, small, small, small, large, 255u, 8ULL);
  printf("%f|%.2e|%g|%8.3f|%s|%.3s|%6s\n", single, wide, wide, wide, "text", "truncated", "right");
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ ~Square() override { printf("destroyed\n"); }
  __device__ int area() const override { return side * side; }
};

__device__ int *numbers;
__device__ Shape *shape;

__global__ void allocate(int count) {
  numbers = (int *)malloc(count * sizeof(int));
  for (int i = 0; i < count; i++) numbers[i] = i * i;
  shape = new Square(count);
}

__global__ void release(int count) {
  printf("%d %d\n", numbers[count - 1], shape->area());
  free(numbers);
  delete shape;
}

__global__ void check(unsigned forbidden);

int main() {
  formats<<<1, 1>>>('z', -42, 1LL << 40, 0.5f, 1234.5);
  allocate<<<1, 1>>>(10);
  release<<<1, 1>>>(10);
  check<<<1, 8>>>(8);
  if (finish()) return 1;
  fflush(stdout);
  check<<<1, 8>>>(5);
  return finish() ? 0 : 1;
}

// The message must not depend on where this file is.
#line 100 "device_library.cu"
__global__ void check(unsigned forbidden) { assert(threadIdx.x != forbidden); }
