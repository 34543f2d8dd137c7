// cp.async as inline PTX.
#include "async/copy.cuh"

#include "async/copy.def"

#define BEFORE_whole ""
#define BEFORE_sized ""
#define BEFORE_ignorable ".reg .pred ignored; setp.eq.u32 ignored, %2, 0; "
#define SOURCE_whole ""
#define SOURCE_sized ", %2"
#define SOURCE_ignorable ", ignored"
#define KEPT_whole UNUSED
#define KEPT_sized "r"(KEPT_BYTES)
#define KEPT_ignorable KEPT_sized

#define FORM_KERNEL(cache, bytes, space, hint, prefetch, source) \
  COPY_KERNEL(COPY_NAME(cache, bytes, space, hint, prefetch, source), bytes, \
              asm volatile("{ " BEFORE_##source COPY_TEXT(cache, space, hint, prefetch) " [%0], [%1], " #bytes \
                               SOURCE_##source IF_##hint(", %3") "; cp.async.wait_all; }" ::ADDRESS_shared(to), \
                           ADDRESS_global(from), KEPT_##source, POLICY_##hint : "memory"); \
              __syncthreads())
COPIES(FORM_KERNEL)

#define WAIT_GROUP(left) asm volatile("cp.async.wait_group " #left ";" ::: "memory")
STAGED_KERNEL(groups, COPY_WORD, asm volatile("cp.async.commit_group;" :: : "memory"), WAIT_GROUP)

#define TRACKED_FORM_KERNEL(counting, space) \
  TRACKED_KERNEL(tracked_##counting##_##space, counting, \
                 asm volatile(TRACKING_TEXT(counting, space) " [%0];" ::ADDRESS_##space(&barrier) : "memory"))
TRACKED_COPIES(TRACKED_FORM_KERNEL)
