// Runs a code object on an AMD GPU, through the HIP runtime. A code object is for exactly one architecture.
#include "executor/gpu/hip_runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROPERTIES_BYTES = 8 << 10 }; // far more than any release's hipDeviceProp_t

typedef struct {
  Executor base;
  HipRuntime runtime;
  char arch[16];
} HipExecutor;

static const HipRuntime *runtime_of(Executor *executor) { return &((HipExecutor *)executor)->runtime; }

static ExecStatus report(Executor *executor, ExecStatus status, HipError error, const char *action) {
  return executor_fail(executor, status, "%s: %s (%d)", action, runtime_of(executor)->hipGetErrorName(error), error);
}

static ExecStatus check(Executor *executor, HipError error, const char *action) {
  if (error == HIP_SUCCESS) return EXEC_OK;
  bool kernel_at_fault =
      error == HIP_ERROR_ILLEGAL_ADDRESS || error == HIP_ERROR_ASSERT || error == HIP_ERROR_LAUNCH_FAILURE;
  executor->poisoned |= kernel_at_fault;
  return report(executor, kernel_at_fault ? EXEC_FAULT : EXEC_UNRESOLVED, error, action);
}

static ExecStatus load(Executor *executor, const Code *code, Module **module) {
  if (!code->binary || strcmp(code->arch, ((HipExecutor *)executor)->arch) != 0)
    return executor_fail(executor, EXEC_INCOMPATIBLE, "%s cannot run code for %s", executor->name, code->arch);
  HipError error = runtime_of(executor)->hipModuleLoadData(module, code->binary);
  if (error == HIP_ERROR_NO_BINARY_FOR_GPU) // the runtime's answer to any code object that it cannot load
    return executor_fail(executor, EXEC_UNRESOLVED,
                         "the HIP runtime refuses the code object, which is damaged or of too new a version; "
                         "try --extra-flags=-mcode-object-version=5");
  return check(executor, error, "loading the code object");
}

static void unload(Executor *executor, Module *module) { runtime_of(executor)->hipModuleUnload(module); }

static ExecStatus allocate(Executor *executor, size_t size, DeviceAddress *address) {
  return check(executor, runtime_of(executor)->hipMalloc(address, size ? size : 1), "allocating memory");
}

static void release(Executor *executor, DeviceAddress address) { runtime_of(executor)->hipFree(address); }

static ExecStatus copy_in(Executor *executor, DeviceAddress to, const void *from, size_t size) {
  return check(executor, runtime_of(executor)->hipMemcpyHtoD(to, from, size), "copying to the GPU");
}

static ExecStatus copy_out(Executor *executor, void *to, DeviceAddress from, size_t size) {
  return check(executor, runtime_of(executor)->hipMemcpyDtoH(to, from, size), "copying from the GPU");
}

static ExecStatus launch_kernel(Executor *executor, Module *module, const Launch *launch) {
  const HipRuntime *runtime = runtime_of(executor);
  void *function = NULL;
  ExecStatus status = check(executor, runtime->hipModuleGetFunction(&function, module, launch->kernel), launch->kernel);
  if (status != EXEC_OK) return status;
  void **arguments = argument_pointers(launch);
  Dim3 grid = launch->grid, block = launch->block;
  HipError error = runtime->hipModuleLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                                  launch->dynamic_shared_bytes, NULL, arguments, NULL);
  free(arguments);
  // A launch that is refused, as for too large a block, has the error code of a fault. Only a fault lasts.
  status = check(executor, runtime->hipDeviceSynchronize(), "running the kernel");
  return status != EXEC_OK || error == HIP_SUCCESS ? status
                                                   : report(executor, EXEC_UNRESOLVED, error, "launching the kernel");
}

static void close_executor(Executor *executor) { free(executor); }

// The properties hold a name such as "gfx90a:sramecc+:xnack-", at a place that differs from release to release.
static bool find_arch(HipExecutor *gpu) {
  char *properties = allocate_zeroed(PROPERTIES_BYTES + 1, 1);
  const char *name =
      gpu->runtime.hipGetDeviceProperties(properties, 0) ? NULL : memmem(properties, PROPERTIES_BYTES, "gfx", 3);
  if (name) snprintf(gpu->arch, sizeof gpu->arch, "gfx%.*s", (int)strspn(name + 3, "0123456789abcdef"), name + 3);
  free(properties);
  return *gpu->arch;
}

static const char *open_device(HipExecutor *gpu) {
  const HipRuntime *runtime = &gpu->runtime;
  if (runtime->hipInit(0) || runtime->hipSetDevice(0)) return "the HIP runtime finds no GPU";
  if (!find_arch(gpu)) return "the HIP runtime does not name its GPU's architecture";
  if (runtime->hipDeviceGetName(gpu->base.name, sizeof gpu->base.name, 0) || !*gpu->base.name)
    snprintf(gpu->base.name, sizeof gpu->base.name, "AMD %s",
             gpu->arch); // the name comes from a file that may be missing
  if (runtime->hipDeviceSetLimit(HIP_LIMIT_STACK_SIZE, AMD_DYNAMIC_STACK_BYTES))
    return "the HIP runtime refuses the stack that recursive kernels need";
  return NULL;
}

Executor *open_hip_executor(const char **reason) {
  static const ExecutorOps ops = {.load = load,
                                  .unload = unload,
                                  .allocate = allocate,
                                  .release = release,
                                  .copy_in = copy_in,
                                  .copy_out = copy_out,
                                  .launch = launch_kernel,
                                  .close = close_executor};
  HipExecutor *gpu = allocate_zeroed(1, sizeof *gpu);
  gpu->base.ops = &ops;
  *reason = load_hip_runtime(&gpu->runtime);
  if (!*reason) *reason = open_device(gpu);
  if (!*reason) return &gpu->base;
  free(gpu);
  return NULL;
}
