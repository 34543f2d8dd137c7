// Each way to launch a kernel, and each part of a launch's configuration.
//
// BUILD-MODE: once-per-toolchain
#include "../Inputs/support.cuh"

__global__ void shape(const int tag) {
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z) return;
  printf("%d: grid %u %u %u, block %u %u %u\n", tag, gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y,
         blockDim.z);
}

__global__ void reverse(int *values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void overloaded(int value) { printf("int %d\n", value); }
__global__ void overloaded(double value) { printf("double %g\n", value); }
static __global__ void with_default(int value = 7) { printf("default %d\n", value); }

namespace {
__global__ void without_parameters() { printf("no parameters\n"); }
} // namespace

// Its launch comes between the caller's configuration and the caller's launch.
static int launch_within_arguments() {
  shape<<<1, 1>>>(4);
  return 5;
}

static void launch_in_each_way() {
  shape<<<dim3(2, 3, 4), dim3(5, 6, 7)>>>(1);
  void (*pointer)(int) = shape;
  pointer<<<2, 3>>>(2);
  int tag = 3;
  void *arguments[] = {&tag};
  cudaLaunchKernel((const void *)shape, dim3(4), dim3(1, 2), arguments, 0, nullptr);
  shape<<<6, 7>>>(launch_within_arguments());
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(1, 8);
  config.blockDim = dim3(9);
  cudaLaunchKernelEx(&config, shape, 6);
  overloaded<<<1, 1>>>(1);
  overloaded<<<1, 1>>>(1.5);
  with_default<<<1, 1>>>();
  without_parameters<<<1, 1>>>();
}

static void launch_on_a_stream() {
  const int count = 64;
  int *values = managed<int>(count);
  for (int i = 0; i < count; i++) values[i] = i;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  reverse<<<1, count, count * sizeof(int), stream>>>(values);
  cudaStreamSynchronize(stream);
  printf("reversed %d %d\n", values[0], values[count - 1]);
}

int main() {
  launch_in_each_way();
  if (finish()) return 1;
  launch_on_a_stream();
  shape<<<1, 1025>>>(0);
  printf("too many threads: %s\n", cudaGetLastError() == cudaSuccess ? "launched" : "refused");
  return finish();
}
