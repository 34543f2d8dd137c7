// A libcuda.so.1 for tests, with the CPU executor behind it. As a real sm_90 GPU does, it refuses the cubin of an older
// architecture, and after a fault it fails every call. MOCK_CUDA_REFUSES holds an error that loading PTX is to give,
// and MOCK_CUDA_CRASHES a signal that it is to die of. MOCK_CUDA_CAPABILITY replaces the 90 that it reports.
#include "executor/gpu/cuda_driver.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The kernels that the tests launch take this many pointers, and nothing else.
enum { PARAMETER_COUNT = 4 };

#define EXPORTED __attribute__((visibility("default"))) CUresult
#define UNUSED __attribute__((unused))

static Executor *cpu;
static Module *loaded;
static CUresult sticky_error;

static CUresult result_of(ExecStatus status) {
  if (status != EXEC_OK && !sticky_error) sticky_error = CUDA_ERROR_LAUNCH_FAILED;
  return sticky_error;
}

EXPORTED cuInit(UNUSED unsigned flags) {
  cpu = open_ptx_executor();
  return CUDA_SUCCESS;
}

EXPORTED cuGetErrorName(UNUSED CUresult result, const char **name) {
  *name = "MOCK_ERROR";
  return CUDA_SUCCESS;
}

EXPORTED cuDeviceGetName(char *name, int size, UNUSED int device) {
  snprintf(name, size, "Mock \"GPU\"");
  return CUDA_SUCCESS;
}

EXPORTED cuDeviceGetAttribute(int *value, int attribute, UNUSED int device) {
  const char *given = getenv("MOCK_CUDA_CAPABILITY");
  int capability = given ? (int)strtol(given, NULL, 10) : 90;
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10 : capability % 10;
  return CUDA_SUCCESS;
}

EXPORTED cuModuleLoadDataEx(Module **module, const void *image, UNUSED unsigned count, UNUSED int *options,
                            UNUSED void **values) {
  const char *refusal = getenv("MOCK_CUDA_REFUSES"), *crash = getenv("MOCK_CUDA_CRASHES");
  if (memcmp(image, "\177ELF", 4) == 0) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (crash) raise((int)strtol(crash, NULL, 10));
  if (refusal) return (CUresult)strtol(refusal, NULL, 10);
  ExecStatus status = cpu->ops->load(cpu, &(Code){.arch = "sm_90", .assembly = image}, &loaded);
  *module = loaded;
  return result_of(status);
}

EXPORTED cuModuleGetFunction(void **function, UNUSED Module *module, const char *name) {
  *function = (void *)name;
  return sticky_error;
}

EXPORTED cuMemAlloc_v2(DeviceAddress *address, size_t size) {
  return result_of(cpu->ops->allocate(cpu, size, address));
}

EXPORTED cuMemcpyHtoD_v2(DeviceAddress to, const void *from, size_t size) {
  return result_of(cpu->ops->copy_in(cpu, to, from, size));
}

EXPORTED cuMemcpyDtoH_v2(void *to, DeviceAddress from, size_t size) {
  return result_of(cpu->ops->copy_out(cpu, to, from, size));
}

EXPORTED cuLaunchKernelEx(const CUlaunchConfig *config, void *function, void **pointers, UNUSED void **extra) {
  Argument arguments[PARAMETER_COUNT];
  for (size_t i = 0; i < PARAMETER_COUNT; i++) arguments[i] = (Argument){pointers[i], sizeof(DeviceAddress)};
  Launch launch = {.kernel = function,
                   .grid = config->grid,
                   .block = config->block,
                   .arguments = arguments,
                   .argument_count = PARAMETER_COUNT};
  result_of(cpu->ops->launch(cpu, loaded, &launch));
  return CUDA_SUCCESS; // a fault shows only at the next call
}

#define NOTHING_TO_DO(name) EXPORTED name(void) { return sticky_error; }
NOTHING_TO_DO(cuCtxSetCurrent)
NOTHING_TO_DO(cuCtxSetLimit)
NOTHING_TO_DO(cuCtxSynchronize)
NOTHING_TO_DO(cuDeviceGet)
NOTHING_TO_DO(cuDevicePrimaryCtxRelease_v2)
NOTHING_TO_DO(cuDevicePrimaryCtxRetain)
NOTHING_TO_DO(cuFuncSetAttribute)
NOTHING_TO_DO(cuMemFree_v2)
NOTHING_TO_DO(cuModuleUnload)
NOTHING_TO_DO(cuTensorMapEncodeIm2col)
NOTHING_TO_DO(cuTensorMapEncodeTiled)
