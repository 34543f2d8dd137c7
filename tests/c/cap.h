// Caps on the memory and processor time of a test.
#pragma once

#include "tests/c/check.h"

#include <sys/resource.h>

static inline void cap(int resource, rlim_t limit) {
#ifdef WARPCHECK_SANITIZED // its shadow memory is far above any cap
  if (resource == RLIMIT_AS) return;
#endif
  struct rlimit limits;
  getrlimit(resource, &limits);
  if (limit < limits.rlim_max) limits.rlim_cur = limit;
  CHECK(setrlimit(resource, &limits) == 0);
}
