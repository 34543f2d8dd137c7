// mbarrier as inline PTX, within one block.
#include "async/mbarrier.cuh"

#define STATE_generic "%0"
#define STATE_shared "%0"
#define STATE_cta "_"
#define STATE_cluster "_"
#define OPERAND_once(count, bytes) UNUSED
#define OPERAND_counted(count, bytes) "n"((u32)count)
#define OPERAND_incomplete(count, bytes) "r"((u32)(count))
#define OPERAND_expecting(count, bytes) "r"((u32)(bytes))
#define TAIL_once ";"
#define TAIL_counted ", %2;"
#define TAIL_incomplete ", %2;"
#define TAIL_expecting ", %2;"
#define MEASURE_once measure_arrivals
#define MEASURE_counted measure_arrivals
#define MEASURE_incomplete measure_arrivals
#define MEASURE_expecting measure_transactions

#define ARRIVE(name, kind, order, space, count, bytes) \
  asm volatile(ARRIVAL_TEXT(name, kind, order, space) " " STATE_##space ", [%1]" TAIL_##kind \
               : "=l"(state) : ADDRESS_##space(&barrier), OPERAND_##kind(count, bytes) : "memory")
#define ARRIVAL_KERNEL(kind, order, space) \
  COUNTING_KERNEL(arrive_##kind##_##order##_##space, MEASURE_##kind, [[maybe_unused]] u64 state; \
                  ARRIVE("arrive", kind, order, space, FIRST_COUNT, FIRST_BYTES); \
                  ARRIVE("arrive_drop", kind, order, space, SECOND_COUNT, SECOND_BYTES))
ARRIVALS(ARRIVAL_KERNEL)

#define TRANSACT(name, order, space, bytes) \
  asm volatile(TRANSACTION_TEXT(name, order, space) " [%0], %1;" ::ADDRESS_##space(&barrier), \
               "n"((u32)bytes) : "memory")
#define TRANSACTION_KERNEL(order, space) \
  COUNTING_KERNEL(transactions_##order##_##space, measure_transactions, \
                  TRANSACT("expect_tx", order, space, FIRST_BYTES); \
                  TRANSACT("complete_tx", order, space, SECOND_BYTES))
TRANSACTIONS(TRANSACTION_KERNEL)

// A relaxed wait orders nothing without a fence.
#define FENCE_implicit
#define FENCE_cta
#define FENCE_cluster
#define FENCE_relaxed_cta asm volatile("fence.acq_rel.cta;" ::: "memory")
#define FENCE_relaxed_cluster FENCE_relaxed_cta
#define TIME_LIMIT_test_wait ""
#define TIME_LIMIT_try_wait ", 1000"
#define WAIT_KERNEL(instruction, order, space) \
  MESSAGE_KERNEL( \
      instruction##_##order##_##space, \
      wait_until(MBARRIER_TEST(WAIT_TEXT(instruction, "", order, space) " done, [%1], %2" TIME_LIMIT_##instruction, \
                               ADDRESS_##space(barrier), "l"(state))); \
      FENCE_##order, wait_until(MBARRIER_TEST(WAIT_TEXT(instruction, ".parity", order, space) " done, [%1], 1", \
                                              ADDRESS_##space(barrier))); \
      FENCE_##order)
WAITS(WAIT_KERNEL)

__device__ inline u32 pending_count(u64 *barrier) {
  u32 count;
  asm volatile(
      "{ .reg .b64 state; mbarrier.arrive.noComplete.b64 state, [%1], 1; mbarrier.pending_count.b64 %0, state; }"
      : "=r"(count)
      : "l"(barrier)
      : "memory");
  return count;
}

#define INIT_IN(space) \
  [](u64 *object, u32 count) { \
    asm volatile("mbarrier.init" SPACE_##space ".b64 [%0], %1;" ::ADDRESS_##space(object), "r"(count) : "memory"); \
  }
#define INVALIDATE_IN(space) \
  [](u64 *object) { asm volatile("mbarrier.inval" SPACE_##space ".b64 [%0];" ::ADDRESS_##space(object) : "memory"); }
#define LIFETIME_FORM_KERNEL(name, space) \
  LIFETIME_KERNEL(name##_##space, INIT_IN(space), pending_count, INVALIDATE_IN(space))
LIFETIMES(LIFETIME_FORM_KERNEL)
