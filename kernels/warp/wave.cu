// AMD's cross-lane built-ins and atomics, in blocks of two 64-lane waves.
#include "warpcheck.cuh"

#include "program.cuh"
#include "warp/wave.def"

__device__ inline u64 ballot(bool vote) { return __builtin_amdgcn_uicmp(vote, 0, 33); } // 33 is "not equal"

__device__ inline u32 butterfly_sum(u32 sum, u32 t) {
  for (u32 step = 32; step; step /= 2) sum += __builtin_amdgcn_ds_bpermute((t ^ step) % 64 * 4, sum);
  return sum;
}

// Within each row of 16, and then from row to row.
__device__ inline u32 scan(u32 sum) {
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x111, 0xf, 0xf, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x112, 0xf, 0xf, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x114, 0xf, 0xf, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x118, 0xf, 0xf, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x142, 0xa, 0xf, false);
  return sum + __builtin_amdgcn_update_dpp(0u, sum, 0x143, 0xc, 0xf, false);
}

#define RELAXED __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT

__device__ inline void add_by_exchange(u32 *cell, u32 term, int, int) {
  u32 guess = 0;
  while (!__hip_atomic_compare_exchange_strong(cell, &guess, guess + term, __ATOMIC_RELAXED, RELAXED)) {
  }
}

TERMS(__device__ inline)

#define CELLS_global(T) T *cells = (T *)d
#define CELLS_shared(T) __shared__ T cells[PROGRAM_THREADS]

// The last wave sets the cell, so that it is late for the first unless the barrier holds. In global memory the cell
// is the first thread's result already.
#define TOGETHER(space, T, operation, term) \
  CELLS_##space(T); \
  if (t == PROGRAM_THREADS - 1) cells[0] = term(a[0]); \
  __syncthreads(); \
  if (t > 0) operation(&cells[0], (T)term(a[t]), RELAXED); \
  __syncthreads(); \
  if ((u32 *)cells != &d[t]) d[t] = cells[0]

// The empty statement keeps the compiler from working out the result itself.
#define APART(space, T, operation) \
  CELLS_##space(T); \
  cells[t ^ 65] = a[t]; \
  __syncthreads(); \
  const u32 old = operation(&cells[t], (T)a[t], RELAXED); \
  asm volatile("" ::: "memory"); \
  d[t] = cells[t] + 3 * old

#define WAVE_KERNEL(name, instructions, statements, word) PROGRAM(name, statements)
WAVE_PROGRAMS(WAVE_KERNEL)
