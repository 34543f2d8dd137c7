// cp.async and mbarrier through the toolkit's C primitives and through clang's builtins.
#include "kernels/async/primitives.def"
#include "suite/cases/async/trials.h"

#define BUILTINS "async-builtins"
#define ONE_WORD MIRROR(4, 1, SOURCE_whole, 0)
#define MESSAGES MIRROR(4, 2, SOURCE_whole, 0)
#define GROUPS "cp.async.commit_group cp.async.wait_group", NULL, MIRROR(4, STAGES, SOURCE_whole, 0)
#define LIFETIME(space) \
  "mbarrier.init" space " mbarrier.inval" space " mbarrier.pending_count", NULL, prepare_lifetime, NULL, 1

#define PIPELINE_CASE(cache, bytes, zeroed) \
  {"pipeline_copy" #bytes "_zero" #zeroed, NULL, "cp.async." #cache, NULL, MIRROR(bytes, 1, SOURCE_whole, zeroed)},
#define BUILTIN_COPY_CASE(cache, bytes, source) \
  {"builtin_" #cache #bytes "_" #source, BUILTINS, "cp.async." #cache " cp.async.wait_all", NULL, \
   MIRROR(bytes, 1, SOURCE_##source, 0)},
#define BUILTIN_CASES(space, suffix) \
  {"builtin_tracked_inc_" #space, BUILTINS, "cp.async.mbarrier.arrive" SPACE_##space, NULL, ONE_WORD}, \
  {"builtin_tracked_noinc_" #space, BUILTINS, "cp.async.mbarrier.arrive.noinc" SPACE_##space, NULL, ONE_WORD}, \
  {"builtin_arrive_once_" #space, BUILTINS, "mbarrier.arrive_drop" SPACE_##space, NULL, COUNTING(1, 1, 0)}, \
  {"builtin_arrive_incomplete_" #space, BUILTINS, "mbarrier.arrive_drop.noComplete" SPACE_##space, NULL, \
   COUNTING(FIRST_COUNT, SECOND_COUNT, 0)}, \
  {"builtin_test_wait_" #space, BUILTINS, "mbarrier.test_wait" SPACE_##space, NULL, MESSAGES}, \
  {"builtin_lifetime_" #space, BUILTINS, LIFETIME(SPACE_##space)},

static const Case cases[] = {
    {"pipeline_groups", NULL, GROUPS},
    {"pipeline_arrive_on", NULL, "cp.async.mbarrier.arrive", NULL, ONE_WORD},
    {"toolkit_arrive", NULL, "mbarrier.arrive_drop", NULL, COUNTING(1, 1, 0)},
    {"toolkit_test_wait", NULL, "mbarrier.test_wait", NULL, MESSAGES},
    {"toolkit_test_wait_parity", "toolkit-parity", "mbarrier.test_wait.parity", NULL, MESSAGES},
    {"toolkit_try_wait", "mbarrier-sm90", "mbarrier.try_wait.parity", NULL, MESSAGES},
    {"toolkit_lifetime", NULL, LIFETIME("")},
    {"builtin_groups", BUILTINS, GROUPS},
    PIPELINE_COPIES(PIPELINE_CASE) BUILTIN_COPIES(BUILTIN_COPY_CASE) BUILTIN_SPACES(BUILTIN_CASES)};
DEFINE_CASES(async, primitives, "cuda async-copy", cases);
