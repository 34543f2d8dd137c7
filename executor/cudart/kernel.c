// Launching kernels, and asking about them. clang and nvcc 12 launch through cudaLaunchKernel, and nvcc 13 through
// __cudaGetKernel and __cudaLaunchKernel. A kernel's handle is the address of its stub, so the two paths are one.
#include "executor/cudart/runtime.h"
#include "executor/gpu/cuda_driver.h"

#include <fenv.h>
#include <stdlib.h>

typedef CUlaunchAttribute LaunchAttribute;

typedef struct {
  Dim3 grid, block;
  size_t shared_bytes;
  Stream stream;
  const LaunchAttribute *attributes;
  unsigned attribute_count;
} LaunchConfig;

enum { LAUNCH_ATTRIBUTE_COOPERATIVE = 2, LAUNCH_ATTRIBUTE_CLUSTER_MODE = 17, LAUNCH_ATTRIBUTE_SHARED_MODE };
enum { MAX_NESTED_LAUNCHES = 64, ASSUMED_REGISTERS = 32, PORTABLE_CLUSTER_BLOCKS = 8 };

// The arguments of one <<<...>>> may hold another.
static _Thread_local LaunchConfig pushed[MAX_NESTED_LAUNCHES];
static _Thread_local size_t pushed_count;

typedef struct {
  Registered *entry;
  PtxModule *module;
  Function *function; // NULL if there is no such kernel
} Kernel;

static Kernel find_kernel(const void *stub) {
  Registered *entry = find_registered(stub);
  const Symbol *symbol = entry ? symbol_of(entry) : NULL;
  if (!symbol || !symbol->function || !symbol->function->is_kernel) return (Kernel){0};
  return (Kernel){entry, module_of(entry), symbol->function};
}

static size_t static_shared_bytes(Kernel kernel) {
  size_t size = 0;
  SymbolList symbols = reachable_symbols(kernel.module, kernel.function);
  for (size_t i = 0; i < symbols.count; i++) {
    const Symbol *symbol = symbols.items[i];
    if (symbol->kind == SYMBOL_SHARED && !symbol->external) size = align_up(size, symbol->alignment) + symbol->size;
  }
  free(symbols.items);
  return size;
}

static size_t dynamic_shared_limit(Kernel kernel) {
  if (kernel.entry->settings.limits_dynamic_shared) return kernel.entry->settings.dynamic_shared_limit;
  size_t taken = static_shared_bytes(kernel);
  return taken < DEFAULT_SHARED_BYTES ? DEFAULT_SHARED_BYTES - taken : 0;
}

static int thread_limit(const Function *kernel) {
  Dim3 limit = kernel->required_threads.x ? kernel->required_threads : kernel->max_threads;
  return limit.x ? (int)volume(limit) : MAX_BLOCK_THREADS;
}

static void note_executed(void *kernel_name, const char *mnemonic, bool executed) {
  static Arena arena;
  static Map seen;
  if (!executed) return;
  const void *key[] = {kernel_name, (void *)(uintptr_t)hash_bytes(0, mnemonic, strlen(mnemonic))};
  void **slot = map_slot(&seen, &arena, key, sizeof key);
  if (!*slot) write_journal(JOURNAL_EXECUTED, "%s %s", (const char *)kernel_name, mnemonic);
  *slot = kernel_name;
}

// The program may have changed the rounding mode, or been linked with -ffast-math, which flushes subnormals.
static ExecStatus execute(Kernel kernel, const Launch *launch) {
  Executor *cpu = &executor()->base;
  Module *module = (Module *)kernel.module;
  fenv_t programs_own;
  fegetenv(&programs_own);
  fesetenv(FE_DFL_ENV);
  write_journal(JOURNAL_STARTED, "%s", launch->kernel);
  ExecStatus status = cpu->ops->launch(cpu, module, launch);
  write_journal(JOURNAL_ENDED, "%s", launch->kernel);
  fesetenv(&programs_own);
  if (has_journal()) cpu->ops->visit_instructions(cpu, module, launch->kernel, note_executed, (void *)launch->kernel);
  return status;
}

// How the executor's explanations start, and what a GPU reports instead.
static const struct {
  const char *start;
  CudaError error;
  bool deliberate; // the program is left to deal with it
} faults[] = {
    {"assertion failed", cudaErrorAssert, true},
    {"trap", cudaErrorLaunchFailure, true},
    {"out-of-bounds", cudaErrorIllegalAddress, false},
    {"misaligned", cudaErrorMisalignedAddress, false},
    {"", cudaErrorLaunchFailure, false},
};

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static void report_fault(const char *kernel, const char *explanation) {
  size_t kind = 0;
  while (!starts_with(explanation, faults[kind].start)) kind++;
  hold_fault(faults[kind].error);
  if (faults[kind].deliberate) return;
  char *text = format_string("kernel %s: %s", kernel, explanation);
  remark(JOURNAL_FAULT, text);
  free(text);
}

static CudaError refusal(const char *explanation) {
  if (strstr(explanation, "cluster")) return cudaErrorInvalidClusterSize;
  bool is_shape = strstr(explanation, "a grid of") || strstr(explanation, "a block of");
  bool is_kernels_own_limit = strstr(explanation, "ntid");
  return is_shape && !is_kernels_own_limit && runtime_major_version < 13 ? cudaErrorInvalidConfiguration
                                                                         : cudaErrorInvalidValue;
}

static Dim3 requested_cluster(const LaunchConfig *config) {
  Dim3 cluster = {0};
  for (unsigned i = 0; i < config->attribute_count; i++) {
    const LaunchAttribute *attribute = &config->attributes[i];
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) cluster = attribute->value.cluster;
    if (!(int)attribute->value.storage[0]) continue;
    if (attribute->id == LAUNCH_ATTRIBUTE_COOPERATIVE)
      cannot_run("the program makes a cooperative launch, which the CPU executor lacks");
    if (attribute->id == LAUNCH_ATTRIBUTE_CLUSTER_MODE || attribute->id == LAUNCH_ATTRIBUTE_SHARED_MODE)
      cannot_run(
          "the program sets a launch's cluster size mode or shared memory mode, which the stand-in runtime lacks");
  }
  return cluster;
}

EXPORT CudaError cudaLaunchKernelExC(const LaunchConfig *config, const void *stub, void **values) {
  ENTER_RUNTIME();
  Kernel kernel = find_kernel(stub);
  if (!kernel.function) return noted(cudaErrorInvalidDeviceFunction);
  if (!is_stream(config->stream)) return noted(cudaErrorInvalidResourceHandle);
  Parameters parameters = kernel.function->parameters;
  if (config->shared_bytes > dynamic_shared_limit(kernel) || (parameters.count && !values))
    return noted(cudaErrorInvalidValue);
  Dim3 cluster = requested_cluster(config);
  if (volume(cluster.x ? cluster : kernel.function->required_cluster) > PORTABLE_CLUSTER_BLOCKS &&
      !kernel.entry->settings.allows_large_clusters)
    return noted(cudaErrorInvalidClusterSize);
  if (has_faulted()) return cudaSuccess;

  Argument *arguments = allocate_zeroed(parameters.count, sizeof *arguments);
  for (size_t i = 0; i < parameters.count; i++) arguments[i] = (Argument){values[i], parameters.items[i].size};
  const char *name = kernel.entry->name, *explanation = executor()->base.error;
  ExecStatus status = execute(
      kernel, &(Launch){name, config->grid, config->block, cluster, config->shared_bytes, arguments, parameters.count});
  free(arguments);
  if (status == EXEC_OK) return cudaSuccess;
  if (status != EXEC_FAULT) cannot_run("cannot run the kernel %s: %s", name, explanation);
  if (starts_with(explanation, "invalid launch")) return noted(refusal(explanation));
  report_fault(name, explanation);
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaLaunchKernelExC, _ptsz);

EXPORT CudaError cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **values, size_t shared_bytes,
                                  Stream stream) {
  return cudaLaunchKernelExC(&(LaunchConfig){grid, block, shared_bytes, stream, NULL, 0}, stub, values);
}
ALSO_WITH_SUFFIX(cudaLaunchKernel, _ptsz);

EXPORT CudaError __cudaLaunchKernel(const void *handle, Dim3 grid, Dim3 block, void **values, size_t shared_bytes,
                                    Stream stream) {
  return cudaLaunchKernel(handle, grid, block, values, shared_bytes, stream);
}
ALSO_WITH_SUFFIX(__cudaLaunchKernel, _ptsz);

EXPORT CudaError cudaGetKernel(const void **handle, const void *stub) {
  LOCK_RUNTIME();
  *handle = stub;
  return noted(find_registered(stub) ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

EXPORT CudaError __cudaGetKernel(const void **handle, const void *stub) { return cudaGetKernel(handle, stub); }

EXPORT unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream stream) {
  if (pushed_count == MAX_NESTED_LAUNCHES) cannot_run("launches are nested more than %d deep", MAX_NESTED_LAUNCHES);
  pushed[pushed_count++] = (LaunchConfig){grid, block, shared_bytes, stream, NULL, 0};
  return 0;
}

EXPORT CudaError __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared_bytes, Stream *stream) {
  if (!pushed_count) return noted(cudaErrorMissingConfiguration);
  const LaunchConfig *config = &pushed[--pushed_count];
  *grid = config->grid;
  *block = config->block;
  *shared_bytes = config->shared_bytes;
  *stream = config->stream;
  return cudaSuccess;
}

typedef struct {
  size_t shared_bytes, const_bytes, local_bytes;
  int max_threads, registers, ptx_architecture, binary_architecture, caches_in_l1;
  int dynamic_shared_limit, shared_carveout, needs_cluster_size;
  Dim3 required_cluster;
  int cluster_policy, allows_large_clusters, reserved[16];
} KernelAttributes;

EXPORT CudaError cudaFuncGetAttributes(KernelAttributes *attributes, const void *stub) {
  ENTER_RUNTIME();
  Kernel kernel = find_kernel(stub);
  if (!kernel.function) return noted(cudaErrorInvalidDeviceFunction);
  if (!attributes) return noted(cudaErrorInvalidValue);
  size_t shared_bytes = static_shared_bytes(kernel); // this decodes the kernel, which sizes its frame
  *attributes = (KernelAttributes){.shared_bytes = shared_bytes,
                                   .const_bytes = kernel.module->const_bytes,
                                   .local_bytes = kernel.function->frame_bytes,
                                   .max_threads = thread_limit(kernel.function),
                                   .registers = ASSUMED_REGISTERS,
                                   .ptx_architecture = (int)ptx_architecture_of(kernel.entry),
                                   .binary_architecture = (int)architecture()->sm,
                                   .dynamic_shared_limit = (int)dynamic_shared_limit(kernel),
                                   .shared_carveout = kernel.entry->settings.carveout_above_default - 1,
                                   .cluster_policy = kernel.entry->settings.cluster_policy,
                                   .needs_cluster_size = kernel.function->explicit_cluster,
                                   .required_cluster = kernel.function->required_cluster,
                                   .allows_large_clusters = kernel.entry->settings.allows_large_clusters};
  return cudaSuccess;
}

// Returns false if there is no such attribute to set, or the value is out of its range.
static bool set_attribute(Kernel kernel, int attribute, int value) {
  enum {
    CARVEOUT = 9,
    REQUIRED_CLUSTER_WIDTH = 11,
    REQUIRED_CLUSTER_DEPTH = 13,
    ALLOWS_LARGE_CLUSTERS,
    CLUSTER_POLICY
  };
  enum { LAST_CLUSTER_POLICY = 2 };
  if (attribute >= REQUIRED_CLUSTER_WIDTH && attribute <= REQUIRED_CLUSTER_DEPTH)
    cannot_run("the program sets a cluster size with cudaFuncSetAttribute, which the stand-in runtime lacks");
  KernelSettings *settings = &kernel.entry->settings;
  if (attribute == ALLOWS_LARGE_CLUSTERS) {
    settings->allows_large_clusters = value;
  } else if (attribute == CARVEOUT && value >= -1 && value <= 100) {
    settings->carveout_above_default = value + 1;
  } else if (attribute == CLUSTER_POLICY && value >= 0 && value <= LAST_CLUSTER_POLICY) {
    settings->cluster_policy = value;
  } else if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
             value + static_shared_bytes(kernel) <= (size_t)architecture()->block_shared_kib << 10) {
    settings->limits_dynamic_shared = true;
    settings->dynamic_shared_limit = value;
  } else {
    return false;
  }
  return true;
}

EXPORT CudaError cudaFuncSetAttribute(const void *stub, int attribute, int value) {
  ENTER_RUNTIME();
  Kernel kernel = find_kernel(stub);
  if (!kernel.function) return noted(cudaErrorInvalidDeviceFunction);
  return noted(set_attribute(kernel, attribute, value) ? cudaSuccess : cudaErrorInvalidValue);
}

EXPORT CudaError cudaFuncSetCacheConfig(const void *stub, int preference) {
  ENTER_RUNTIME();
  if (!is_cache_preference(preference)) return noted(cudaErrorInvalidValue);
  return noted(find_registered(stub) ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

static int smaller(int a, int b) { return a < b ? a : b; }

// Registers set no limit here, since only ptxas knows how many a kernel needs.
EXPORT CudaError cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                               size_t dynamic_bytes) {
  ENTER_RUNTIME();
  Kernel kernel = find_kernel(stub);
  if (!kernel.function) return noted(cudaErrorInvalidDeviceFunction);
  if (!blocks || threads <= 0) return noted(cudaErrorInvalidValue);
  const Architecture *limits = architecture();
  size_t granule = limits->sm >= 80 ? 128 : 256;
  size_t shared_bytes = align_up(static_shared_bytes(kernel) + dynamic_bytes + reserved_shared_bytes(), granule);
  *blocks = smaller(limits->processor_blocks, limits->processor_threads / (int)align_up(threads, WARP_SIZE));
  if (shared_bytes) *blocks = smaller(*blocks, (int)(((size_t)limits->processor_shared_kib << 10) / shared_bytes));
  if (threads > thread_limit(kernel.function) || dynamic_bytes > dynamic_shared_limit(kernel)) *blocks = 0;
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaOccupancyMaxActiveBlocksPerMultiprocessor, WithFlags);
