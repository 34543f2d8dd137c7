// The tests of the four template libraries again, as one file, since they take twice as long to parse as C++20 and
// share most of what they parse. Their headers come first, and so stay outside the namespaces.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++20
// REQUIRES: sm_70+
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "../Inputs/support.cuh"

namespace cooperative_groups_test {
#include "cooperative_groups.cu"
}
namespace cub_test {
#include "cub.cu"
}
namespace libcudacxx_test {
#include "libcudacxx.cu"
}
namespace thrust_test {
#include "thrust.cu"
}

int main() {
  return cooperative_groups_test::main() || cub_test::main() || libcudacxx_test::main() || thrust_test::main();
}
