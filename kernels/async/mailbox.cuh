// The receiving end of bulk copies. Each block of one cluster fills its mailbox from its share of the output, lets
// the kernel write to it asynchronously, and copies it back.
#pragma once

#include "async/common.cuh"

// Each field has BIAS added.
struct Delivery {
  u32 chunks;    // in each block's mailbox
  u32 bytes;     // that each receiver waits for
  u32 receivers; // a bit for each block
};

struct __align__(1024) Mailbox {
  uint4 chunks[MAX_TILES * TILE_PITCH / sizeof(uint4)];
  u64 barrier;
};
__shared__ Mailbox mailbox;

__device__ inline void synchronize_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ inline u32 address_in_block(const void *pointer, u32 rank) {
  u32 address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : ADDRESS_shared(pointer), "r"(rank));
  return address;
}

OUT_OF_LINE void fill_mailbox(const uint4 *from, const Delivery *delivery) {
  u32 chunks = delivery->chunks - BIAS;
  stage(mailbox.chunks, from + blockIdx.x * chunks, chunks);
}

// Returns the top bit in one thread of the cluster, and 0 in the rest.
OUT_OF_LINE u32 open_mailbox(const uint4 *out, const Delivery *delivery) {
  fill_mailbox(out, delivery);
  if (threadIdx.x == 0) {
    init_mbarrier(&mailbox.barrier, 1);
    arrive_and_expect(&mailbox.barrier, ((delivery->receivers - BIAS) >> blockIdx.x & 1) * (delivery->bytes - BIAS));
  }
  synchronize_cluster();
  return thread_index() == 0 ? 1U << 31 : 0;
}

// No block leaves while a copy may still read its shared memory.
OUT_OF_LINE void close_mailbox(uint4 *out, const Delivery *delivery) {
  wait_until(MBARRIER_TEST("mbarrier.test_wait.parity.acquire.cluster.b64 done, [%1], 0", "l"(&mailbox.barrier)));
  u32 chunks = delivery->chunks - BIAS;
  copy_chunks(out + blockIdx.x * chunks, mailbox.chunks, chunks);
  synchronize_cluster();
}

// The operands of a load on each route. Block 0 issues it.
#define RECEIVER_cta(pointer) ADDRESS_shared(pointer)
#define RECEIVER_own(pointer) ADDRESS_shared(pointer)
#define RECEIVER_cluster(pointer) "r"(address_in_block(pointer, 1))
#define RECEIVER_multicast(pointer) ADDRESS_shared(pointer)
#define MASK_cta UNUSED
#define MASK_own UNUSED
#define MASK_cluster UNUSED
#define MASK_multicast "h"((u16)(delivery->receivers - BIAS))
#define IF_cta(text) ""
#define IF_own(text) ""
#define IF_cluster(text) ""
#define IF_multicast(text) text
