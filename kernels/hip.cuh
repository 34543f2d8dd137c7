// The part of HIP's device language that the portable kernels use, in terms of clang's built-ins, so that no ROCm
// installation is needed.
#pragma once

#ifdef __GFX9__
#define WAVE_SIZE 64
#else
#define WAVE_SIZE 32
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))

typedef __SIZE_TYPE__ size_t;

#define HIP_COORDINATE(axis, Value) \
  __declspec(property(get = get_##axis)) unsigned axis; \
  static __device__ __forceinline__ unsigned get_##axis() { return Value(axis); }
#define HIP_COORDINATES(name, Value) \
  struct name##_type { \
    HIP_COORDINATE(x, Value) HIP_COORDINATE(y, Value) HIP_COORDINATE(z, Value) \
  }; \
  extern const __device__ __attribute__((weak)) name##_type name;

#define HIP_THREAD_INDEX(axis) __builtin_amdgcn_workitem_id_##axis()
#define HIP_BLOCK_INDEX(axis) __builtin_amdgcn_workgroup_id_##axis()
#define HIP_BLOCK_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define HIP_GRID_SIZE(axis) __builtin_amdgcn_grid_size_##axis() / HIP_BLOCK_SIZE(axis)
HIP_COORDINATES(threadIdx, HIP_THREAD_INDEX)
HIP_COORDINATES(blockIdx, HIP_BLOCK_INDEX)
HIP_COORDINATES(blockDim, HIP_BLOCK_SIZE)
HIP_COORDINATES(gridDim, HIP_GRID_SIZE)

__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
