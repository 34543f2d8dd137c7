// A libamdhip64.so.6 for tests: a gfx90a with the CPU executor behind it. It insists on a linked code object, and then
// runs the assembly that MOCK_HIP_ASSEMBLY names. After a fault it fails every call. MOCK_HIP_REFUSES holds a function
// and the error that it is to give, as in hipModuleLoadData=209.
#include "executor/gpu/hip_runtime.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINTER_PARAMETERS = 4 }; // all that the tests' kernels take
enum { HIP_ERROR_INVALID_IMAGE = 200, ARCH_NAME_OFFSET = 396 };

#define EXPORTED __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))

static Executor *cpu;
static Module *loaded;
static HipError lasting_error;

static HipError error_of(ExecStatus status) {
  if (status != EXEC_OK) lasting_error = HIP_ERROR_LAUNCH_FAILURE;
  return lasting_error;
}

static HipError refusal_of(const char *function) {
  const char *refusal = getenv("MOCK_HIP_REFUSES");
  size_t length = strlen(function);
  return refusal && strncmp(refusal, function, length) == 0 ? (HipError)strtol(refusal + length + 1, NULL, 10) : 0;
}

EXPORTED HipError hipInit(UNUSED unsigned flags) {
  cpu = open_amdgcn_executor();
  return HIP_SUCCESS;
}

EXPORTED const char *hipGetErrorName(UNUSED HipError error) { return "hipErrorMock"; }

EXPORTED HipError hipDeviceGetName(char *name, int size, UNUSED int device) {
  snprintf(name, size, "Mock Instinct");
  return HIP_SUCCESS;
}

EXPORTED HipError hipGetDeviceProperties(char *properties, UNUSED int device) {
  static const char arch[] = "gfx90a:sramecc+:xnack-";
  memcpy(properties + ARCH_NAME_OFFSET, arch, sizeof arch);
  return HIP_SUCCESS;
}

EXPORTED HipError hipDeviceSetLimit(UNUSED int limit, UNUSED size_t value) { return refusal_of(__func__); }

EXPORTED HipError hipModuleLoadData(Module **module, const Elf64_Ehdr *image) {
  if (refusal_of(__func__)) return refusal_of(__func__);
  const char *path = getenv("MOCK_HIP_ASSEMBLY");
  char *assembly = path ? read_file(path, NULL) : NULL;
  bool linked =
      memcmp(image->e_ident, ELFMAG, SELFMAG) == 0 && image->e_machine == EM_AMDGPU && image->e_type == ET_DYN;
  bool loads =
      linked && assembly && cpu->ops->load(cpu, &(Code){.arch = "gfx90a", .assembly = assembly}, &loaded) == EXEC_OK;
  free(assembly);
  *module = loaded;
  return loads ? lasting_error : HIP_ERROR_INVALID_IMAGE;
}

EXPORTED HipError hipModuleGetFunction(const char **function, UNUSED Module *module, const char *name) {
  *function = name;
  return lasting_error;
}

EXPORTED HipError hipMalloc(DeviceAddress *address, size_t size) {
  return error_of(cpu->ops->allocate(cpu, size, address));
}

EXPORTED HipError hipMemcpyHtoD(DeviceAddress to, const void *from, size_t size) {
  return error_of(cpu->ops->copy_in(cpu, to, from, size));
}

EXPORTED HipError hipMemcpyDtoH(void *to, DeviceAddress from, size_t size) {
  return error_of(cpu->ops->copy_out(cpu, to, from, size));
}

EXPORTED HipError hipModuleLaunchKernel(const char *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                        UNUSED void *stream, void **pointers, UNUSED void **extra) {
  if (refusal_of(__func__)) return refusal_of(__func__);
  Argument arguments[POINTER_PARAMETERS];
  for (size_t i = 0; i < COUNT_OF(arguments); i++) arguments[i] = (Argument){pointers[i], sizeof(DeviceAddress)};
  Launch launch = {function,  {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, {0}, shared_bytes,
                   arguments, COUNT_OF(arguments)};
  error_of(cpu->ops->launch(cpu, loaded, &launch));
  return HIP_SUCCESS; // a launch is asynchronous
}

#define ONLY_REPORTS(name) EXPORTED HipError name(void) { return lasting_error; }
ONLY_REPORTS(hipDeviceSynchronize)
ONLY_REPORTS(hipFree)
ONLY_REPORTS(hipModuleUnload)
ONLY_REPORTS(hipSetDevice)
