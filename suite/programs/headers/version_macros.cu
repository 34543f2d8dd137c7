// Libraries turn their tensor paths on by these macros, so where they are missing, the paths are silently left out.
//
// BUILD-MODE: once-per-toolchain, werror
#include "../Inputs/support.cuh"

#ifdef __CUDACC_VER_MAJOR__
constexpr bool has_version = __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 == CUDART_VERSION;
#else
constexpr bool has_version = false;
#endif

#ifdef __CUDA_ARCH_LIST__
constexpr bool has_list = true;
#else
constexpr bool has_list = false;
#endif

__host__ __device__ void show(const char *side) {
  printf("%s: __CUDACC_VER_MAJOR__ %s, __CUDA_ARCH_LIST__ %s\n", side, has_version ? "yes" : "no",
         has_list ? "yes" : "no");
}

__global__ void show_on_device() { show("device"); }

int main() {
  show("host");
  show_on_device<<<1, 1>>>();
  return finish();
}
