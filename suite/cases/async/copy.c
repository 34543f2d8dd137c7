// cp.async as inline PTX.
#include "kernels/async/copy.def"
#include "suite/cases/async/trials.h"

#define FORM_CASE(cache, bytes, space, hint, prefetch, source) \
  {NAME_OF(COPY_NAME(cache, bytes, space, hint, prefetch, source)), NULL, COPY_TEXT(cache, space, hint, prefetch), \
   NULL, MIRROR(bytes, 1, SOURCE_##source, 0)},
#define TRACKED_CASE(counting, space) \
  {"tracked_" #counting "_" #space, NULL, TRACKING_TEXT(counting, space), NULL, MIRROR(4, 1, SOURCE_whole, 0)},

static const Case cases[] = {
    {"groups", NULL, "cp.async.commit_group cp.async.wait_group", NULL, MIRROR(4, STAGES, SOURCE_whole, 0)},
    COPIES(FORM_CASE) TRACKED_COPIES(TRACKED_CASE)};
DEFINE_CASES(async, copy, "cuda async-copy", cases);
