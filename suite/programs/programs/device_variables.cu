// Device and constant variables: their initial values, and the host's access to them through their symbols.
//
// BUILD-MODE: once-per-toolchain
#include "../Inputs/support.cuh"

struct Record {
  char tag;
  double weight;
  const int *link;
};

__device__ int counter = 5;
__device__ int zeroed[3];
__constant__ float weights[4] = {0.5f, 1.5f};
static __device__ short hidden = -2;
__device__ Record record = {'r', 2.25, &counter};
template <class T> __device__ T each_type;

namespace inner {
__constant__ long long counter = 1LL << 40;
}

__device__ int negate(int value) { return -value; }
__device__ int (*operation)(int) = negate;

__global__ void show() {
  printf("%d %d %g %g %d %lld\n", counter, zeroed[2], weights[1], weights[3], hidden, inner::counter);
  printf("%c %g %d %d %d %g\n", record.tag, record.weight, *record.link, operation(counter), each_type<int>,
         each_type<double>);
  counter += 10;
}

template <class Symbol, class T> static void set(Symbol &symbol, T value, size_t index = 0) {
  cudaMemcpyToSymbol(symbol, &value, sizeof value, index * sizeof value);
}

int main() {
  show<<<1, 1>>>();
  set(zeroed, 7, 2);
  set(weights, 8.0f, 3);
  set(hidden, (short)9);
  set(inner::counter, 3LL);
  set(each_type<int>, 11);
  set(each_type<double>, 0.125);
  show<<<1, 1>>>();

  int by_symbol = 0, by_address = 0;
  void *address = nullptr;
  size_t size = 0;
  cudaMemcpyFromSymbol(&by_symbol, counter, sizeof by_symbol);
  cudaGetSymbolAddress(&address, counter);
  cudaMemcpy(&by_address, address, sizeof by_address, cudaMemcpyDeviceToHost);
  cudaGetSymbolSize(&size, weights);
  printf("%d %d %zu\n", by_symbol, by_address, size);
  return finish();
}
