// mbarrier as inline PTX. A form needs the features of each of its parts.
#include "kernels/async/mbarrier.def"
#include "suite/cases/async/trials.h"

#define SM90 " mbarrier-sm90"
#define ORDER_NEEDS_implicit ""
#define ORDER_NEEDS_cta " mbarrier-order"
#define ORDER_NEEDS_cluster SM90
#define ORDER_NEEDS_relaxed_cta " mbarrier-relaxed"
#define ORDER_NEEDS_relaxed_cluster " mbarrier-relaxed"
#define NEEDS_generic ""
#define NEEDS_shared ""
#define NEEDS_cta ""
#define NEEDS_cluster SM90
#define NEEDS_once ""
#define NEEDS_incomplete ""
#define NEEDS_counted SM90
#define NEEDS_expecting SM90
#define NEEDS_test_wait ""
#define NEEDS_try_wait SM90
#define NEEDS(kind, order, space) "async-copy" NEEDS_##kind ORDER_NEEDS_##order NEEDS_##space

#define EFFECT_once COUNTING(1, 1, 0)
#define EFFECT_counted COUNTING(FIRST_COUNT, SECOND_COUNT, 0)
#define EFFECT_incomplete EFFECT_counted
#define EFFECT_expecting COUNTING(1, 1, FIRST_BYTES + SECOND_BYTES)

#define ARRIVAL_CASE(kind, order, space) \
  {"arrive_" #kind "_" #order "_" #space, NEEDS(kind, order, space), \
   ARRIVAL_TEXT("arrive", kind, order, space) " " ARRIVAL_TEXT("arrive_drop", kind, order, space), NULL, EFFECT_##kind},
#define TRANSACTION_CASE(order, space) \
  {"transactions_" #order "_" #space, "mbarrier-sm90", \
   TRANSACTION_TEXT("expect_tx", order, space) " " TRANSACTION_TEXT("complete_tx", order, space), NULL, \
   COUNTING(0, 0, FIRST_BYTES - SECOND_BYTES)},
#define WAIT_CASE(instruction, order, space) \
  {#instruction "_" #order "_" #space, NEEDS(instruction, order, space), \
   WAIT_TEXT(instruction, ".parity", order, space), NULL, MIRROR(4, 2, SOURCE_whole, 0)},
#define LIFETIME_CASE(name, space) \
  {#name "_" #space, \
   "async-copy", \
   "mbarrier.init" SPACE_##space " mbarrier.inval" SPACE_##space, \
   NULL, \
   prepare_lifetime, \
   NULL, \
   1},

static const Case cases[] = {ARRIVALS(ARRIVAL_CASE) TRANSACTIONS(TRANSACTION_CASE) WAITS(WAIT_CASE)
                                 LIFETIMES(LIFETIME_CASE)};
DEFINE_CASES(async, mbarrier, "cuda", cases);
