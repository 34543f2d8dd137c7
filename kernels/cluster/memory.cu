// The blocks of a cluster form a ring, and each passes its share of the input on to the next.
#include "async/mailbox.cuh"
#include "cluster/geometry.cuh"

#include "cluster/memory.def"

KERNEL(geometry_intrinsics, (Geometry * out), record_geometry(out))

#define SPECIAL(name) \
  [] { \
    u32 value; \
    asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
    return value; \
  }()
#define SPECIAL_VECTOR(name) dim3(SPECIAL(name ".x"), SPECIAL(name ".y"), SPECIAL(name ".z"))
KERNEL(geometry_registers, (Geometry * out), u32 is_explicit;
       asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(is_explicit));
       out[block_number()] = {SPECIAL_VECTOR("clusterid"), SPECIAL_VECTOR("nclusterid"),
                              SPECIAL_VECTOR("cluster_ctaid"), SPECIAL_VECTOR("cluster_nctaid"),
                              SPECIAL("cluster_ctarank"), SPECIAL("cluster_nctarank"), is_explicit})

__device__ inline u32 next_block() { return (blockIdx.x + 1) % gridDim.x; }
__device__ inline u32 previous_block() { return (blockIdx.x + gridDim.x - 1) % gridDim.x; }

__device__ inline u32 *pointer_in_block(void *pointer, u32 rank) {
  u32 *mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
  return mapped;
}

// Each way of asking which block an address is in, and whether it is in the cluster's shared memory.
#define QUERY(i, text, operand) asm(text : "=r"(out[i]) : operand)
#define IS_IN_CLUSTER "{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
__device__ inline void query_ranks(u32 *word, u32 *out) {
  u32 address = address_in_block(word, next_block()), *pointer = pointer_in_block(word, next_block());
  QUERY(0, "getctarank.shared::cluster.u32 %0, %1;", "r"(address));
  QUERY(1, "getctarank.shared::cluster.u64 %0, %1;", "l"((u64)address));
  QUERY(2, "getctarank.u64 %0, %1;", "l"(pointer));
  out[3] = __cluster_query_shared_rank(pointer);
  QUERY(4, IS_IN_CLUSTER, "l"(pointer));
  out[5] = __isClusterShared(pointer);
  QUERY(6, IS_IN_CLUSTER, "l"(out));
  out[7] = __isClusterShared(out);
}
KERNEL(ranks, (u32 * answers), __shared__ u32 word; query_ranks(&word, answers + 8 * blockIdx.x))

// The statements leave in `received` the `sent` of the same thread of the previous block. `mine` is the thread's word.
#define RING_KERNEL(name, ...) \
  KERNEL(name, (const u32 *in, u32 *out, const Delivery *), __shared__ u32 words[BLOCK_THREADS]; \
         u32 *mine = &words[threadIdx.x]; u32 sent = in[thread_index()], received; __VA_ARGS__; \
         out[thread_index()] = received)
#define PULLING_KERNEL(name, synchronize, ...) \
  RING_KERNEL(name, *mine = sent; synchronize; __VA_ARGS__; synchronize_cluster())
#define PUSHING_KERNEL(name, ...) \
  RING_KERNEL(name, synchronize_cluster(); __VA_ARGS__; synchronize_cluster(); received = *mine)
#define PULL(text, operand) asm volatile(text : "=r"(received) : operand, "r"(previous_block()) : "memory")
#define PUSH(text) asm volatile(text ::"r"(address_in_block(mine, next_block())), "r"(sent) : "memory")

#define BARRIER_KERNEL(name, arrive, wait, fence) \
  PULLING_KERNEL(barrier_##name, \
                 asm volatile(fence "barrier.cluster.arrive" arrive "; barrier.cluster.wait" wait ";" :: : "memory"), \
                 received = *pointer_in_block(mine, previous_block()))
CLUSTER_BARRIERS(BARRIER_KERNEL)

PULLING_KERNEL(remote_load, synchronize_cluster(),
               PULL("{ .reg .b32 a; mapa.shared::cluster.u32 a, %1, %2; ld.shared::cluster.u32 %0, [a]; }",
                    ADDRESS_shared(mine)))
PULLING_KERNEL(remote_wide_address, synchronize_cluster(),
               PULL("{ .reg .b64 a; mapa.shared::cluster.u64 a, %1, %2; ld.shared::cluster.u32 %0, [a]; }",
                    "l"((u64)shared_address(mine))))
PULLING_KERNEL(
    remote_generic_address, synchronize_cluster(),
    PULL("{ .reg .b64 a; mapa.u64 a, %1, %2; cvta.to.shared::cluster.u64 a, a; ld.shared::cluster.u32 %0, [a]; }",
         "l"(mine)))
PULLING_KERNEL(
    remote_converted_address, synchronize_cluster(),
    PULL("{ .reg .b64 a; mapa.shared::cluster.u64 a, %1, %2; cvta.shared::cluster.u64 a, a; ld.u32 %0, [a]; }",
         "l"((u64)shared_address(mine))))
PULLING_KERNEL(remote_intrinsic, __cluster_barrier_arrive();
               __cluster_barrier_wait(), received = *(u32 *)__cluster_map_shared_rank(mine, previous_block()))
PULLING_KERNEL(remote_intrinsic_relaxed, __threadfence_cluster(); __cluster_barrier_arrive_relaxed();
               __cluster_barrier_wait(),
               received = atomicExch((u32 *)__cluster_map_shared_rank(mine, previous_block()), 0))
PUSHING_KERNEL(remote_store, PUSH("st.shared::cluster.u32 [%0], %1;"))
PUSHING_KERNEL(remote_exchange, PUSH("{ .reg .b32 old; atom.relaxed.cluster.shared::cluster.exch.b32 old, [%0], %1; }"))

__device__ inline u32 pass_with_mbarrier(u64 *barrier, u32 *mine, u32 sent) {
  if (threadIdx.x == 0) init_mbarrier(barrier, BLOCK_THREADS);
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                   : "memory");
  PUSH("st.shared::cluster.u32 [%0], %1;");
  u32 next = address_in_block(barrier, next_block());
  asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(next) : "memory");
  wait_until(MBARRIER_TEST("mbarrier.try_wait.parity.acquire.cluster.b64 done, [%1], 0", "l"(barrier)));
  return *mine;
}
RING_KERNEL(remote_mbarrier, __shared__ u64 barrier; received = pass_with_mbarrier(&barrier, mine, sent))

#define MAILING_KERNEL(name, Element, before, ...) \
  KERNEL(name, (const Element *in, uint4 *out, const Delivery *delivery), before; open_mailbox(out, delivery); \
         __VA_ARGS__; close_mailbox(out, delivery))
#define NEXT_generic(pointer) "l"(pointer_in_block(pointer, next_block()))
#define NEXT_cluster(pointer) "r"(address_in_block(pointer, next_block()))

enum { RING_CHUNKS = RING_BYTES / sizeof(uint4) };
#define BULK_KERNEL(name, text) \
  MAILING_KERNEL(name, uint4, __shared__ uint4 tile[RING_CHUNKS]; \
                 stage(tile, in + blockIdx.x * RING_CHUNKS, RING_CHUNKS), \
                 if (threadIdx.x == 0) asm volatile(text " [%0], [%1], %2, [%3];" ::NEXT_cluster(mailbox.chunks), \
                                                    ADDRESS_shared(tile), "n"((u32)RING_BYTES), \
                                                    NEXT_cluster(&mailbox.barrier) : "memory"))
BULK_KERNEL(bulk_copy, "cp.async.bulk" TO_OTHER_BLOCK)
#define BULK_REDUCTION_KERNEL(operation, type, Element) \
  BULK_KERNEL(bulk_##operation##_##Element, "cp.reduce.async.bulk" TO_OTHER_BLOCK "." #operation "." #type)
SHARED_REDUCTIONS(BULK_REDUCTION_KERNEL)

#define REGISTER_u32 "r"
#define REGISTER_s32 "r"
#define REGISTER_u64 "l"
#define REGISTER_f32 "f"
#define REGISTER_f64 "d"
#define VALUES_1(Element, from) REGISTER_##Element((from)[0])
#define VALUES_2(Element, from) VALUES_1(Element, from), VALUES_1(Element, from + 1)
#define VALUES_4(Element, from) VALUES_2(Element, from), VALUES_2(Element, from + 2)
#define VALUE_TEXT_1 "%2"
#define VALUE_TEXT_2 "{%2, %3}"
#define VALUE_TEXT_4 "{%2, %3, %4, %5}"

// A thread sends several runs of `count` elements, each in a spelling of its own.
#define SEND(run, runs, text, space, tail, Element, count) \
  asm volatile(text SPACE_##space BY_TRANSACTIONS tail " [%0], " VALUE_TEXT_##count \
               ", [%1];" ::NEXT_##space((Element *)mailbox.chunks + (threadIdx.x * runs + run) * count), \
               NEXT_##space(&mailbox.barrier), \
               VALUES_##count(Element, in + (thread_index() * runs + run) * count) : "memory")

#define ASYNC_STORE(run, text, space, type, Element, count) \
  SEND(run, STORE_SPELLINGS, text, space, VECTOR_##count "." #type, Element, count)
#define ASYNC_STORE_KERNEL(type, Element, count) \
  MAILING_KERNEL(async_store_##type##x##count, Element, , ASYNC_STORE(0, "st.async", generic, type, Element, count); \
                 ASYNC_STORE(1, "st.async", cluster, type, Element, count); \
                 ASYNC_STORE(2, "st.async.weak", generic, type, Element, count); \
                 ASYNC_STORE(3, "st.async.weak", cluster, type, Element, count))
ASYNC_STORES(ASYNC_STORE_KERNEL)

#define ASYNC_REDUCE(run, space, tail, Element) \
  SEND(run, REDUCTION_SPELLINGS, "red.async.relaxed.cluster", space, tail, Element, 1)
#define ASYNC_REDUCTION_KERNEL(operation, type, Element) \
  MAILING_KERNEL(async_##operation##_##Element, Element, , \
                 ASYNC_REDUCE(0, generic, "." #operation "." #type, Element); \
                 ASYNC_REDUCE(1, cluster, "." #operation "." #type, Element))
SHARED_REDUCTIONS(ASYNC_REDUCTION_KERNEL)
