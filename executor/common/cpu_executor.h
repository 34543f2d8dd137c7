// What the CPU executors have in common behind the interface: their device memory is a table of host regions.
#pragma once

#include "executor/common/memory.h"

// An executor's own type starts with these members.
typedef struct {
  Executor base;
  RegionTable memory;
} CpuExecutor;

ExecStatus cpu_allocate(Executor *, size_t size, DeviceAddress *);
void cpu_release(Executor *, DeviceAddress);
ExecStatus cpu_copy_in(Executor *, DeviceAddress to, const void *from, size_t size);
ExecStatus cpu_copy_out(Executor *, void *to, DeviceAddress from, size_t size);
