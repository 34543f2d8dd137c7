// Atomic operations, in every spelling. Thread t works on cell MIDDLE + where[t]: its own in one trial, and
// one that it shares with many others in the next. The programs at the end hand plain data from thread to thread.
#include "warpcheck.cuh"

#include "program.cuh"

struct alignas(16) Wide {
  u64 low, high;
};

#define REGISTER_u16 "h"
#define REGISTER_u32 "r"
#define REGISTER_u64 "l"
#define REGISTER_s64 "l"
#define REGISTER_f32 "f"
#define REGISTER_f64 "d"

#define MIDDLE (PROGRAM_THREADS / 2)

#define IN_global(Cell, ...) \
  Cell *p = cells + MIDDLE + where[t]; \
  __VA_ARGS__
#define IN_shared(Cell, ...) \
  __shared__ Cell copies[PROGRAM_THREADS]; \
  copies[t] = cells[t]; \
  __syncthreads(); \
  Cell *p = copies + MIDDLE + where[t]; \
  __VA_ARGS__; \
  __syncthreads(); \
  cells[t] = copies[t]
// Odd cells are in shared memory, so the address has to stay generic.
#define IN_either(Cell, ...) \
  __shared__ Cell copies[PROGRAM_THREADS]; \
  if (t & 1) copies[t] = cells[t]; \
  __syncthreads(); \
  Cell *p = (where[t] & 1 ? copies : cells) + MIDDLE + where[t]; \
  __VA_ARGS__; \
  __syncthreads(); \
  if (t & 1) cells[t] = copies[t]

#define ATOMIC(name, space, operation, type, count, Cell, returns, features, instructions, ...) \
  KERNEL(name, (Cell *cells, Cell *olds, const Cell *b, const Cell *c, const s8 *where), \
         const u32 t = threadIdx.x; \
         const Cell x = b[t], y = c[t]; \
         Cell old = {}; \
         (void)x, (void)y; \
         IN_##space(Cell, __VA_ARGS__); \
         if (returns) olds[t] = old)
#include "atomic/operation.def"

// Each thread adds its word to a plain variable, while it holds a lock.
#define LOCKED_SUM(name, try_lock, after_lock, unlock) \
  PROGRAM(name, { \
    __shared__ u32 lock, sum; \
    if (t == 0) lock = sum = 0; \
    __syncthreads(); \
    while (try_lock) {} \
    after_lock; \
    sum += a[t]; \
    unlock; \
    __syncthreads(); \
    d[t] = sum; \
  })

LOCKED_SUM(lock_with_fences, atomicCAS(&lock, 0, 1), __threadfence_block(), __threadfence_block(); atomicExch(&lock, 0))
LOCKED_SUM(builtin_lock, __atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE), ,
           __atomic_fetch_and(&lock, 0, __ATOMIC_RELEASE))

// Each thread publishes its word, and waits for that of thread t ^ 69.
#define MESSAGE(name, publish, poll, after_poll) \
  PROGRAM(name, { \
    __shared__ u32 words[PROGRAM_THREADS], flags[PROGRAM_THREADS]; \
    u32 *mine = &flags[t], *theirs = &flags[t ^ 69], ready; \
    *mine = 0; \
    __syncthreads(); \
    words[t] = a[t]; \
    publish; \
    do poll; while (!ready); \
    after_poll; \
    d[t] = words[t ^ 69] + ready; \
  })
#define FENCED_MESSAGE(name, ...) \
  MESSAGE(name, __VA_ARGS__; *(volatile u32 *)mine = 0x10001, ready = *(volatile u32 *)theirs, __VA_ARGS__)
#define PTX_FENCE(text) asm volatile(text ::: "memory")

FENCED_MESSAGE(threadfence_block, __threadfence_block())
FENCED_MESSAGE(threadfence, __threadfence())
FENCED_MESSAGE(threadfence_system, __threadfence_system())
FENCED_MESSAGE(ptx_fence_sc, PTX_FENCE("fence.sc.gpu;"))
FENCED_MESSAGE(ptx_fence_acq_rel, PTX_FENCE("fence.acq_rel.cta;"))
FENCED_MESSAGE(builtin_fence, __atomic_thread_fence(__ATOMIC_ACQ_REL))
MESSAGE(ptx_release_acquire, asm volatile("st.release.cta.u32 [%0], 0x10001;" ::"l"(mine) : "memory"),
        asm volatile("ld.acquire.cta.u32 %0, [%1];" : "=r"(ready) : "l"(theirs) : "memory"), )
