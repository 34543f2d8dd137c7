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

#define MAX_CODE_BYTES GIBIBYTE             // one file of PTX or AMD assembly, or the PTX of one linked program
#define MAX_ALLOCATED_BYTES (16 * GIBIBYTE) // all global memory
#define MAX_WORKING_BYTES (2 * GIBIBYTE)    // what all running blocks hold: registers, stacks, copies, race detection
#define MAX_PRINTED_BYTES (GIBIBYTE / 16)   // by kernels, until the program waits for them

enum {
  MAX_REGISTERS = 1 << 20,  // in one PTX function
  MAX_PARAMETERS = 8192,    // of one PTX function
  MAX_FLOW_STEPS = 1 << 24, // to find one PTX function's labels, and again to order its loops
  MAX_CALL_DEPTH = 4096,
  MAX_EXPRESSION_DEPTH = 500, // for AMD, the symbols that an expression leads through count too
  MAX_AMD_ARGUMENT_BYTES = 1 << 20,
};

// For messages.
#define OUR_LIMIT ", which is warpcheck's limit"
#define MEBIBYTES(bytes) ((int)((bytes) >> 20))
#define TOO_MUCH_CODE "more than %d MiB of device code" OUR_LIMIT, MEBIBYTES(MAX_CODE_BYTES)
#define TOO_TANGLED "following the function's branches takes more than %d steps" OUR_LIMIT, MAX_FLOW_STEPS
#define NO_ROOM_FOR(size) \
  "no room for %zu bytes: global memory has at most %d MiB" OUR_LIMIT ", and less if the host has less", \
      (size_t)(size), MEBIBYTES(MAX_ALLOCATED_BYTES)
