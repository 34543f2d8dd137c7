// Starts a joint build, in which several kernel files are compiled as one (runner/warpcheck/suite/joint_job.py).
// Files may share a kernel's name, so WC_PART, which differs for each of them, goes before every name.
#pragma once

#define WC_SELECTED
#include "warpcheck.cuh"

#define WC_PASTE(kind, part, name) kind##part##name
#define WC_NAME(kind, part, name) WC_PASTE(kind, part, name)

#undef ONLY_FOR
#define ONLY_FOR(name) WC_IF(WC_NAME(WC_WITH_, WC_PART, name))

#undef KERNEL_WITH
#define KERNEL_WITH(attributes, name, parameters, ...) \
  ONLY_FOR(name)(extern "C" __global__ void attributes WC_NAME(k_, WC_PART, name) parameters { __VA_ARGS__; })
