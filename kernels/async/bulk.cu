// cp.async.bulk and cp.reduce.async.bulk between global and shared memory.
#include "async/mailbox.cuh"

#include "async/bulk.def"

enum { CHUNKS = BULK_BYTES / sizeof(uint4), FIRST_CHUNKS = FIRST_PART_BYTES / sizeof(uint4) };
#define OFFSET_plain 0
#define OFFSET_hinted FIRST_CHUNKS
#define SIZE_plain "n"((u32)FIRST_PART_BYTES)
#define SIZE_hinted "r"((u32)BULK_BYTES - FIRST_PART_BYTES)

#define LOAD(route, hint) \
  asm volatile("cp.async.bulk" ROUTE_##route HINT_##hint " [%0], [%1], %2, [%3]" IF_##route(", %4") \
                   IF_##hint(", %5") ";" ::RECEIVER_##route(mailbox.chunks + OFFSET_##hint), \
               ADDRESS_global(in + OFFSET_##hint), SIZE_##hint, RECEIVER_##route(&mailbox.barrier), MASK_##route, \
               POLICY_##hint : "memory")
#define PREFETCH(hint) \
  asm volatile("cp.async.bulk.prefetch.L2.global" HINT_##hint " [%0], %1" IF_##hint(", %2") ";" \
               ::ADDRESS_global(in + OFFSET_##hint), SIZE_##hint, POLICY_##hint)

#define LOAD_KERNEL(name, route, ...) \
  KERNEL(name, (const uint4 *in, uint4 *out, const Delivery *delivery), \
         if (open_mailbox(out, delivery)) { \
           __VA_ARGS__; \
           LOAD(route, plain); \
           LOAD(route, hinted); \
         } \
         close_mailbox(out, delivery))
#define ROUTE_KERNEL(route) LOAD_KERNEL(load_##route, route, )
BULK_LOADS(ROUTE_KERNEL)
LOAD_KERNEL(prefetch, cluster, PREFETCH(plain); PREFETCH(hinted))

#define STORE(text, hint) \
  asm volatile(text HINT_##hint " [%0], [%1], %2" IF_##hint(", %3") ";" ::ADDRESS_global(out + OFFSET_##hint), \
               ADDRESS_shared(tile + OFFSET_##hint), SIZE_##hint, POLICY_##hint : "memory")
#define STORING_KERNEL(name, fill, ...) \
  KERNEL(name, (const uint4 *in, uint4 *out, const Delivery *), __shared__ uint4 tile[CHUNKS]; fill; \
         if (threadIdx.x == 0) { __VA_ARGS__; })
#define STAGE_TILE stage(tile, in, CHUNKS)
#define STORE_AND_WAIT(text) \
  STORE(text, plain); \
  STORE(text, hinted); \
  wait_for_bulk_stores()

#define FENCE_KERNEL(space) \
  STORING_KERNEL(store_fence_##space, tile[threadIdx.x] = in[threadIdx.x]; \
                 asm volatile("fence.proxy.async" SPACE_##space ";" ::: "memory"); __syncthreads(), \
                 STORE_AND_WAIT("cp.async.bulk" TO_GLOBAL))
PROXY_FENCES(FENCE_KERNEL)

// Each part's source is overwritten as soon as a wait covers it.
#define COMMIT asm volatile("cp.async.bulk.commit_group;" ::: "memory")
#define WAIT_AND_OVERWRITE(modifier, left, hint) \
  asm volatile("cp.async.bulk.wait_group" modifier " " #left ";" ::: "memory"); \
  *(volatile u32 *)(tile + OFFSET_##hint) = 0
#define GROUPS_KERNEL(name, modifier) \
  STORING_KERNEL(name, STAGE_TILE, STORE("cp.async.bulk" TO_GLOBAL, plain); COMMIT; \
                 STORE("cp.async.bulk" TO_GLOBAL, hinted); COMMIT; WAIT_AND_OVERWRITE(modifier, 1, plain); \
                 WAIT_AND_OVERWRITE(modifier, 0, hinted))
GROUPS_KERNEL(store_groups, "")
GROUPS_KERNEL(store_groups_read, ".read")

#define REDUCTION_KERNEL(operation, type, Element) \
  STORING_KERNEL(reduce_##operation##_##Element, STAGE_TILE, \
                 STORE_AND_WAIT("cp.reduce.async.bulk" TO_GLOBAL "." #operation "." #type))
GLOBAL_REDUCTIONS(REDUCTION_KERNEL)
