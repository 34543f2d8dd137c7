// What the rest of the executor needs to know about asynchronous operations.
#pragma once

#include "executor/ptx/machine.h"

// Call this when every block has exited. It faults if the kernel left something behind that it had to wait for.
void finish_operations(Cluster *);
// Whether an operation has yet to read or write there.
bool is_used_by_operation(const Cluster *, const Region *);
void free_operations(Cluster *);

// fence.proxy.async
Handler run_async_proxy_fence;

// The executor's own form of the opaque object.
void encode_ptx_tensor_map(const TensorMap *, void *encoded);
