// The least program with a host side and a device side. Device-only builds miss what the host pass, the fat binary
// and the linker have to say.
//
// BUILD-MODE: every-warning
#include <cstdio>
#include <cuda_runtime.h>

__host__ __device__ inline int square(int x) { return x * x; }

__global__ void squares(int *out) { out[threadIdx.x] = square((int)threadIdx.x); }

int main() {
  const int count = 32;
  int *device = nullptr, host[count] = {};
  if (cudaMalloc(&device, sizeof host) != cudaSuccess) return 1;
  squares<<<1, count>>>(device);
  if (cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%d %d\n", host[count - 1], square(count - 1));
  return cudaFree(device) != cudaSuccess;
}
