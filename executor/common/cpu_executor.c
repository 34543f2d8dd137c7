#include "executor/common/cpu_executor.h"

#include <string.h>

static RegionTable *memory_of(Executor *executor) { return &((CpuExecutor *)executor)->memory; }

ExecStatus cpu_allocate(Executor *executor, size_t size, DeviceAddress *address) {
  *address = allocate_region(memory_of(executor), size, 0);
  return *address ? EXEC_OK : executor_fail(executor, EXEC_UNRESOLVED, NO_ROOM_FOR(size));
}

void cpu_release(Executor *executor, DeviceAddress address) { remove_region(memory_of(executor), address); }

static ExecStatus copy(Executor *executor, DeviceAddress address, void *to, const void *from, size_t size) {
  if (!size) return EXEC_OK;
  if (!find_region(memory_of(executor), address, size))
    return executor_fail(executor, EXEC_FAULT, "a copy of %zu bytes at %#jx is outside device memory", size,
                         (uintmax_t)address);
  memmove(to, from, size);
  return EXEC_OK;
}

ExecStatus cpu_copy_in(Executor *executor, DeviceAddress to, const void *from, size_t size) {
  return copy(executor, to, host_bytes(to), from, size);
}

ExecStatus cpu_copy_out(Executor *executor, void *to, DeviceAddress from, size_t size) {
  return copy(executor, from, to, host_bytes(from), size);
}
