// The AMD executor's own `allocate` and `release`.
#pragma once

#include "executor/common/cpu_executor.h"

ExecStatus gcn_allocate(Executor *, size_t size, DeviceAddress *);
void gcn_release(Executor *, DeviceAddress);
