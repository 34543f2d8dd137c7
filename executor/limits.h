// The limits that are the CPU executors' own, and not the hardware's. Past one, a result is UNRESOLVED and its message
// names the limit. docs/limits.md lists them.
#pragma once

#include <stdint.h>

// libFuzzer's builds shrink the large limits, so that an input can reach them in milliseconds.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define GIBIBYTE (UINT64_C(4) << 20)
#else
#define GIBIBYTE (UINT64_C(1) << 30)
#endif

#define MAX_ALLOCATED_BYTES (16 * GIBIBYTE) // all global memory
#define MAX_WORKING_BYTES (2 * GIBIBYTE)    // registers, stacks and shared memory of all running blocks
