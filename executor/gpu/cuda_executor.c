// Runs code on an NVIDIA GPU. The cubin is preferred, since that puts the toolkit's own ptxas to the test. Code for an
// older architecture goes through the driver's JIT from its PTX.
#include "executor/gpu/cuda_driver.h"

#include <stdlib.h>
#include <string.h>

// Unoptimised code and recursion need more than the driver's default of 1 KiB.
enum { STACK_BYTES = 8 << 10 };
enum { LOG_BYTES = 512 };

typedef struct {
  Executor base;
  CudaDriver driver;
  int device;
  int capability; // 90 for 9.0
} CudaExecutor;

static const CudaDriver *driver_of(Executor *executor) { return &((CudaExecutor *)executor)->driver; }

static bool is_kernel_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT ||
         result == CUDA_ERROR_TENSOR_MEMORY_LEAK ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

static ExecStatus check(Executor *executor, CUresult result, const char *action) {
  if (result == CUDA_SUCCESS) return EXEC_OK;
  const char *name = NULL;
  driver_of(executor)->cuGetErrorName(result, &name);
  executor->poisoned = driver_of(executor)->cuCtxSynchronize() != CUDA_SUCCESS;
  return executor_fail(executor, is_kernel_fault(result) ? EXEC_FAULT : EXEC_UNRESOLVED, "%s: %s (%d)", action,
                       name ? name : "an unknown error", result);
}

// CUDA 13 renamed sm_101, and moved it out of sm_100's family.
static long present_number(long capability) { return capability == 101 ? 110 : capability; }

// sm_90a runs on that one GPU, sm_100f on its family, and plain PTX on anything newer.
static bool can_run(const CudaExecutor *gpu, const char *arch) {
  if (strncmp(arch, "sm_", 3) != 0) return false;
  char *suffix = NULL;
  long capability = present_number(strtol(arch + 3, &suffix, 10));
  if (*suffix == 'a') return capability == gpu->capability;
  return capability <= gpu->capability && (*suffix != 'f' || capability / 10 == gpu->capability / 10);
}

static CUresult compile_ptx(Executor *executor, const char *ptx, Module **module, char log[LOG_BYTES]) {
  int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)LOG_BYTES};
  if (executor->compiling) *executor->compiling = true;
  CUresult result = driver_of(executor)->cuModuleLoadDataEx(module, ptx, COUNT_OF(options), options, values);
  if (executor->compiling) *executor->compiling = false;
  return result;
}

static ExecStatus load(Executor *executor, const Code *code, Module **module) {
  if (!can_run((CudaExecutor *)executor, code->arch))
    return executor_fail(executor, EXEC_INCOMPATIBLE, "%s cannot run code for %s", executor->name, code->arch);
  char log[LOG_BYTES] = "";
  CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (code->binary) result = driver_of(executor)->cuModuleLoadDataEx(module, code->binary, 0, NULL, NULL);
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU) result = compile_ptx(executor, code->assembly, module, log);
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    return executor_fail(executor, EXEC_INCOMPATIBLE, "%s runs %s code only from PTX, which is too new for its driver",
                         executor->name, code->arch);
  if (result == CUDA_ERROR_INVALID_PTX)
    return executor_fail(executor, EXEC_FAULT, "the driver refused the PTX: %s", log);
  return check(executor, result, "loading the code");
}

static void unload(Executor *executor, Module *module) { driver_of(executor)->cuModuleUnload(module); }

static ExecStatus allocate(Executor *executor, size_t size, DeviceAddress *address) {
  return check(executor, driver_of(executor)->cuMemAlloc(address, size ? size : 1), "allocating memory");
}

static void release(Executor *executor, DeviceAddress address) { driver_of(executor)->cuMemFree(address); }

static ExecStatus copy_in(Executor *executor, DeviceAddress to, const void *from, size_t size) {
  return check(executor, driver_of(executor)->cuMemcpyHtoD(to, from, size), "copying to the GPU");
}

static ExecStatus copy_out(Executor *executor, void *to, DeviceAddress from, size_t size) {
  return check(executor, driver_of(executor)->cuMemcpyDtoH(to, from, size), "copying from the GPU");
}

static CUresult start_kernel(const CudaDriver *driver, void *function, const Launch *launch) {
  if (launch->dynamic_shared_bytes)
    driver->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               (int)launch->dynamic_shared_bytes);
  CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {.cluster = launch->cluster}};
  CUlaunchConfig config = {launch->grid, launch->block, launch->dynamic_shared_bytes,
                           NULL,         &cluster,      launch->cluster.x != 0};
  void **arguments = argument_pointers(launch);
  CUresult result = driver->cuLaunchKernelEx(&config, function, arguments, NULL);
  free(arguments);
  return result;
}

static ExecStatus launch_kernel(Executor *executor, Module *module, const Launch *launch) {
  const CudaDriver *driver = driver_of(executor);
  void *function = NULL;
  ExecStatus status = check(executor, driver->cuModuleGetFunction(&function, module, launch->kernel), launch->kernel);
  if (status == EXEC_OK) status = check(executor, start_kernel(driver, function, launch), "launching the kernel");
  return status == EXEC_OK ? check(executor, driver->cuCtxSynchronize(), "running the kernel") : status;
}

static ExecStatus encode_tensor_map(Executor *executor, const TensorMap *map, void *encoded) {
  uint64_t sizes[MAX_TENSOR_RANK];
  uint32_t box[MAX_TENSOR_RANK], steps[MAX_TENSOR_RANK];
  int lower[MAX_SPATIAL_RANK], upper[MAX_SPATIAL_RANK];
  for (int i = 0; i < MAX_TENSOR_RANK; i++) {
    sizes[i] = map->sizes[i];
    box[i] = map->box[i];
    steps[i] = map->steps[i];
  }
  for (int i = 0; i < MAX_SPATIAL_RANK; i++) {
    lower[i] = map->lower_corner[i];
    upper[i] = map->upper_corner[i];
  }
  const CudaDriver *driver = driver_of(executor);
  _Alignas(TENSOR_MAP_BYTES) uint8_t aligned[TENSOR_MAP_BYTES] = {0};
  CUresult result =
      map->im2col ? driver->cuTensorMapEncodeIm2col(aligned, map->type, map->rank, map->address, sizes, map->strides,
                                                    lower, upper, box[0], box[1], steps, map->interleave, map->swizzle,
                                                    0, map->fills_with_nan)
                  : driver->cuTensorMapEncodeTiled(aligned, map->type, map->rank, map->address, sizes, map->strides,
                                                   box, steps, map->interleave, map->swizzle, 0, map->fills_with_nan);
  memcpy(encoded, aligned, sizeof aligned);
  return check(executor, result, "encoding a tensor map");
}

static void close_executor(Executor *executor) {
  driver_of(executor)->cuDevicePrimaryCtxRelease(((CudaExecutor *)executor)->device);
  free(executor);
}

static const char *open_device(CudaExecutor *gpu) {
  const CudaDriver *driver = &gpu->driver;
  if (driver->cuInit(0) || driver->cuDeviceGet(&gpu->device, 0)) return "the NVIDIA driver finds no GPU";
  int major = 0, minor = 0;
  void *context = NULL;
  if (driver->cuDeviceGetName(gpu->base.name, sizeof gpu->base.name, gpu->device) ||
      driver->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->device) ||
      driver->cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->device) ||
      driver->cuDevicePrimaryCtxRetain(&context, gpu->device) || driver->cuCtxSetCurrent(context) ||
      driver->cuCtxSetLimit(CU_LIMIT_STACK_SIZE, STACK_BYTES))
    return "the GPU is busy or out of memory";
  gpu->capability = (int)present_number(10L * major + minor);
  return NULL;
}

Executor *open_cuda_executor(const char **reason) {
  static const ExecutorOps ops = {.load = load,
                                  .unload = unload,
                                  .allocate = allocate,
                                  .release = release,
                                  .copy_in = copy_in,
                                  .copy_out = copy_out,
                                  .launch = launch_kernel,
                                  .encode_tensor_map = encode_tensor_map,
                                  .close = close_executor};
  CudaExecutor *gpu = allocate_zeroed(1, sizeof *gpu);
  gpu->base.ops = &ops;
  *reason = load_cuda_driver(&gpu->driver);
  if (!*reason) *reason = open_device(gpu);
  if (!*reason) return &gpu->base;
  free(gpu);
  return NULL;
}
