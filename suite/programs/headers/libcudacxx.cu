// libcu++: atomics, containers and traits in device code.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17
// REQUIRES: sm_70+
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>

#include "../Inputs/support.cuh"

static_assert(cuda::std::is_same_v<cuda::std::make_unsigned_t<int>, unsigned>);

__global__ void count(int *total, cuda::std::array<int, 2> steps) {
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(steps[threadIdx.x % 2]);
  auto pair = cuda::std::make_tuple(steps.back(), cuda::std::numeric_limits<short>::max());
  if (blockIdx.x + threadIdx.x == 0) printf("%d %d\n", cuda::std::get<0>(pair), cuda::std::get<1>(pair));
}

int main() {
  int *total = managed<int>();
  count<<<2, 32>>>(total, {1, 10});
  if (finish()) return 1;
  printf("%d\n", *total);
  return 0;
}
