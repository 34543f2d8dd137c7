// Thrust: an algorithm that the host starts and the device runs. A sort takes several times as long to build.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "../Inputs/support.cuh"

struct Square {
  __host__ __device__ int operator()(int value) const { return value * value; }
};

int main() {
  const int count = 1000;
  int *values = managed<int>(count);
  for (int i = 0; i < count; i++) values[i] = i;
  thrust::transform(thrust::device, values, values + count, values, Square());
  if (finish()) return 1;
  long long sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  printf("%lld\n", sum);
  return 0;
}
