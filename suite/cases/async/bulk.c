// Bulk copies and reductions between global and shared memory.
#include "kernels/async/bulk.def"
#include "suite/cases/async/trials.h"

#define COPY(route) TRANSFER(VIA_##route, BULK_BYTES, TYPE_u32, ATOMIC_exch)
#define STORE GLOBAL_TRANSFER(BULK_BYTES, TYPE_u32, ATOMIC_exch)

#define LOAD_CASE(route) {"load_" #route, ROUTE_FEATURE_##route, "cp.async.bulk" ROUTE_##route, NULL, COPY(route)},
#define FENCE_CASE(space) \
  {"store_fence_" #space, NULL, "cp.async.bulk" TO_GLOBAL " fence.proxy.async" SPACE_##space, NULL, COPY(global)},
#define REDUCTION_CASE(operation, type, Element) \
  {"reduce_" #operation "_" #Element, NULL, "cp.reduce.async.bulk" TO_GLOBAL "." #operation "." #type, NULL, \
   GLOBAL_TRANSFER(BULK_BYTES, TYPE_##Element, ATOMIC_##operation)},

static const Case cases[] = {{"prefetch", NULL, "cp.async.bulk.prefetch", NULL, COPY(cluster)},
                             {"store_groups", NULL, "cp.async.bulk.wait_group", NULL, STORE},
                             {"store_groups_read", NULL, "cp.async.bulk.wait_group.read", NULL, STORE},
                             BULK_LOADS(LOAD_CASE) PROXY_FENCES(FENCE_CASE) GLOBAL_REDUCTIONS(REDUCTION_CASE)};
DEFINE_CASES(async, bulk, "cuda bulk-copy", cases);
