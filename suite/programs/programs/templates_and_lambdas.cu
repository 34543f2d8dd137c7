// The host and device passes must give a kernel the same name, however its template arguments are spelled.
//
// BUILD-MODE: once-per-toolchain
// ADDITIONAL_COMPILE_FLAGS: %if nvcc %{ --extended-lambda %}
#include "../Inputs/support.cuh"

enum class Sign { plus = 1, minus = -1 };

template <class T> struct Twice {
  __device__ T operator()(T value) const { return value + value; }
};

template <class T, int Factor, Sign Direction> __global__ void scale(T value) {
  printf("scale %g\n", (double)(value * Factor * (int)Direction));
}

template <> __global__ void scale<char, 0, Sign::plus>(char value) { printf("specialised %c\n", value); }

template <template <class> class Function, class... Values> __global__ void fold(Values... values) {
  printf("fold %g\n", (double)(Function<Values>()(values) + ...));
}

template <class Function> __global__ void apply(Function function, int value) { printf("apply %d\n", function(value)); }

// Lambdas are numbered as they come, and one that only a single pass sees must not shift the numbers.
template <int Offset> void launch_lambdas(int captured) {
  auto on_host = [](int value) { return value + 1; };
  const int next = on_host(captured);
  apply<<<1, 1>>>([=] __device__(int value) { return value + captured + Offset; }, 1);
  apply<<<1, 1>>>([=] __host__ __device__(int value) { return value * next; }, 2);
}

struct Counter {
  int step;
  void launch() const {
    apply<<<1, 1>>>([*this] __device__(int value) { return value + step; }, 3);
  }
};

int main() {
  scale<int, 3, Sign::minus><<<1, 1>>>(5);
  scale<float, 4, Sign::plus><<<1, 1>>>(0.25f);
  scale<char, 0, Sign::plus><<<1, 1>>>('x');
  fold<Twice><<<1, 1>>>(1, 2.5, 3LL);
  apply<<<1, 1>>>(Twice<int>(), 21);
  launch_lambdas<100>(10);
  launch_lambdas<200>(20);
  Counter{40}.launch();
  return finish();
}
