// The host's common C++ headers, in a CUDA file.
//
// BUILD-MODE: once-per-toolchain, werror
// BUILD-STANDARDS: c++17, c++20
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../Inputs/support.cuh"

// Both passes parse all of it, and the toolkit's macros, such as __noinline__, are in force throughout.
__global__ void compute(double value, std::int64_t *result) {
  *result = (std::int64_t)std::floor(value) + (std::int64_t)std::fabs(-value) + std::is_signed_v<decltype(value)>;
}

int main() {
  std::int64_t *result = managed<std::int64_t>();
  compute<<<1, 1>>>(20.5, result);
  if (finish()) return 1;
  auto text = std::make_shared<std::string>("result");
  std::cout << *text << ' ' << *result << '\n';
}
