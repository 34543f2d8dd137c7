// cp.async and mbarrier through the toolkit's C primitives and through clang's builtins.
#include "async/mbarrier.cuh"

#include "async/primitives.def"

#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

#define PIPELINE_KERNEL(cache, bytes, zeroed) \
  COPY_KERNEL(pipeline_copy##bytes##_zero##zeroed, bytes, __pipeline_memcpy_async(to, from, bytes, zeroed); \
              __pipeline_commit(); __pipeline_wait_prior(0); __syncthreads())
PIPELINE_COPIES(PIPELINE_KERNEL)

#define OBJECT(pointer) ((__mbarrier_t *)(pointer))
#define PIPELINE_COPY(to, from) __pipeline_memcpy_async(to, from, 4)
STAGED_KERNEL(pipeline_groups, PIPELINE_COPY, __pipeline_commit(), __pipeline_wait_prior)
TRACKED_KERNEL(pipeline_arrive_on, inc, __pipeline_arrive_on(OBJECT(&barrier)))

COUNTING_KERNEL(toolkit_arrive, measure_arrivals, __mbarrier_arrive(OBJECT(&barrier));
                __mbarrier_arrive_and_drop(OBJECT(&barrier)))
#define TOOLKIT_TEST wait_until([=] { return __mbarrier_test_wait(OBJECT(barrier), state); })
MESSAGE_KERNEL(toolkit_test_wait, TOOLKIT_TEST, TOOLKIT_TEST)
MESSAGE_KERNEL(toolkit_test_wait_parity, TOOLKIT_TEST,
               wait_until([=] { return __mbarrier_test_wait_parity(OBJECT(barrier), true); }))
MESSAGE_KERNEL(toolkit_try_wait, wait_until([=] { return __mbarrier_try_wait(OBJECT(barrier), state, 1000); }),
               wait_until([=] { return __mbarrier_try_wait_parity(OBJECT(barrier), true, 1000); }))

__device__ inline u64 arrive_without_completing(u64 *barrier) {
  u64 state;
  asm volatile("mbarrier.arrive.noComplete.b64 %0, [%1], 1;" : "=l"(state) : "l"(barrier) : "memory");
  return state;
}

#define TOOLKIT_INIT(pointer, count) __mbarrier_init(OBJECT(pointer), count)
#define TOOLKIT_PENDING(pointer) __mbarrier_token_pending_count(arrive_without_completing(pointer))
#define TOOLKIT_INVALIDATE(pointer) __mbarrier_inval(OBJECT(pointer))
LIFETIME_KERNEL(toolkit_lifetime, TOOLKIT_INIT, TOOLKIT_PENDING, TOOLKIT_INVALIDATE)

#define IN_SPACE(number, Type, pointer) ((__attribute__((address_space(number))) Type *)(pointer))
#define BUILTIN_COPY(cache, bytes, to, ...) \
  __nvvm_cp_async_##cache##_shared_global_##bytes(IN_SPACE(3, void, to), __VA_ARGS__)
#define SOURCE_whole IN_SPACE(1, const void, from)
#define SOURCE_sized SOURCE_whole, KEPT_BYTES
#define BUILTIN_COPY_KERNEL(cache, bytes, source) \
  COPY_KERNEL(builtin_##cache##bytes##_##source, bytes, BUILTIN_COPY(cache, bytes, to, SOURCE_##source); \
              __nvvm_cp_async_wait_all(); __syncthreads())
BUILTIN_COPIES(BUILTIN_COPY_KERNEL)

#define BUILTIN_WORD_COPY(to, from) BUILTIN_COPY(ca, 4, to, IN_SPACE(1, const void, from))
STAGED_KERNEL(builtin_groups, BUILTIN_WORD_COPY, __nvvm_cp_async_commit_group(), __nvvm_cp_async_wait_group)

#define OBJECT_generic(pointer) ((int64_t *)(pointer))
#define OBJECT_shared(pointer) IN_SPACE(3, int64_t, pointer)
#define BUILTIN_TEST(space, suffix) \
  wait_until([=] { return __nvvm_mbarrier_test_wait##suffix(OBJECT_##space(barrier), state); })
#define BUILTIN_KERNELS(space, suffix) \
  TRACKED_KERNEL(builtin_tracked_inc_##space, inc, __nvvm_cp_async_mbarrier_arrive##suffix(OBJECT_##space(&barrier))) \
  TRACKED_KERNEL(builtin_tracked_noinc_##space, noinc, \
                 __nvvm_cp_async_mbarrier_arrive_noinc##suffix(OBJECT_##space(&barrier))) \
  COUNTING_KERNEL(builtin_arrive_once_##space, measure_arrivals, \
                  __nvvm_mbarrier_arrive##suffix(OBJECT_##space(&barrier)); \
                  __nvvm_mbarrier_arrive_drop##suffix(OBJECT_##space(&barrier))) \
  COUNTING_KERNEL(builtin_arrive_incomplete_##space, measure_arrivals, \
                  __nvvm_mbarrier_arrive_noComplete##suffix(OBJECT_##space(&barrier), FIRST_COUNT); \
                  __nvvm_mbarrier_arrive_drop_noComplete##suffix(OBJECT_##space(&barrier), SECOND_COUNT)) \
  MESSAGE_KERNEL(builtin_test_wait_##space, BUILTIN_TEST(space, suffix), BUILTIN_TEST(space, suffix)) \
  LIFETIME_KERNEL( \
      builtin_lifetime_##space, \
      [](u64 *object, u32 count) { __nvvm_mbarrier_init##suffix(OBJECT_##space(object), count); }, \
      [](u64 *object) { return __nvvm_mbarrier_pending_count(arrive_without_completing(object)); }, \
      [](u64 *object) { __nvvm_mbarrier_inval##suffix(OBJECT_##space(object)); })
BUILTIN_SPACES(BUILTIN_KERNELS)
