// The one device: which architecture it has, and its settings.
#include "executor/cudart/fatbin.h"
#include "executor/cudart/runtime.h"

#include <stdlib.h>

// From the CUDA C++ Programming Guide's table of technical specifications. A row holds until the next.
static const Architecture architectures[] = {
    {70, 96, 96, 2048, 32},    {75, 64, 64, 1024, 16},    {80, 164, 163, 2048, 32},  {86, 100, 99, 1536, 16},
    {87, 164, 163, 1536, 16},  {88, 100, 99, 1536, 16},   {89, 100, 99, 1536, 24},   {90, 228, 227, 2048, 32},
    {101, 228, 227, 1536, 24}, {103, 228, 227, 2048, 32}, {110, 228, 227, 1536, 24}, {120, 100, 99, 1536, 24},
};

static unsigned chosen_sm(void) {
  const char *name = getenv(ARCH_VARIABLE);
  if (name) return sm_number(name);
  unsigned newest = newest_registered_architecture();
  return newest >= architectures[0].sm ? newest : OLDEST_DEFAULT_SM;
}

const Architecture *architecture(void) {
  static Architecture chosen;
  LOCK_RUNTIME();
  if (chosen.sm) return &chosen;
  unsigned sm = chosen_sm();
  for (size_t i = 0; i < COUNT_OF(architectures) && architectures[i].sm <= sm; i++) chosen = architectures[i];
  if (!chosen.sm) cannot_run("%s names no architecture that warpcheck knows", ARCH_VARIABLE);
  chosen.sm = sm;
  return &chosen;
}

static CudaError answer(int *place, int value) {
  if (!place) return noted(cudaErrorInvalidValue);
  *place = value;
  return cudaSuccess;
}

EXPORT CudaError cudaGetDeviceCount(int *count) { return answer(count, 1); }
EXPORT CudaError cudaGetDevice(int *device) { return answer(device, 0); }
EXPORT CudaError cudaChooseDevice(int *device) { return answer(device, 0); }
EXPORT CudaError cudaSetDevice(int device) { return noted(device ? cudaErrorInvalidDevice : cudaSuccess); }

// The last release of each major version, or the newest that warpcheck knows.
EXPORT CudaError cudaRuntimeGetVersion(int *version) {
  return answer(version, runtime_major_version == 12 ? 12090 : 13020);
}

EXPORT CudaError cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

EXPORT CudaError cudaDeviceCanAccessPeer(int *can_access, int device, int peer) {
  return device || peer ? noted(cudaErrorInvalidDevice) : answer(can_access, 0);
}

EXPORT CudaError cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return cudaSuccess;
}

// These are remembered, and change nothing.
static int device_flags, cache_preference;
enum { SCHEDULING_FLAGS = 7, MAPS_HOST_MEMORY = 8, ALL_DEVICE_FLAGS = 0xff };

EXPORT CudaError cudaSetDeviceFlags(unsigned flags) {
  if (flags > ALL_DEVICE_FLAGS || __builtin_popcount(flags & SCHEDULING_FLAGS) > 1) return noted(cudaErrorInvalidValue);
  return answer(&device_flags, (int)flags);
}

EXPORT CudaError cudaInitDevice(int device, unsigned flags, unsigned flags_are_valid) {
  return device || !flags_are_valid ? cudaSetDevice(device) : cudaSetDeviceFlags(flags);
}

EXPORT CudaError cudaDeviceSetCacheConfig(int preference) {
  return is_cache_preference(preference) ? answer(&cache_preference, preference) : noted(cudaErrorInvalidValue);
}

EXPORT CudaError cudaGetDeviceFlags(int *flags) { return answer(flags, device_flags | MAPS_HOST_MEMORY); }
EXPORT CudaError cudaDeviceGetCacheConfig(int *preference) { return answer(preference, cache_preference); }
EXPORT CudaError cudaProfilerStart(void) { return cudaSuccess; }
EXPORT CudaError cudaProfilerStop(void) { return cudaSuccess; }

// Only the heap's limit binds. Stacks and printed text grow as needed.
enum { STACK_SIZE, PRINTF_FIFO_SIZE, MALLOC_HEAP_SIZE, SYNC_DEPTH, PENDING_LAUNCHES, L2_FETCH, L2_PERSISTING, LIMITS };
static const size_t default_limits[LIMITS] = {
    [STACK_SIZE] = 1024, [PRINTF_FIFO_SIZE] = 1 << 20, [PENDING_LAUNCHES] = 2048, [L2_FETCH] = 64};
static size_t other_limits[LIMITS];

void reset_settings(void) { device_flags = cache_preference = 0; }

void reset_limits(void) {
  PtxExecutor *cpu = executor();
  memcpy(other_limits, default_limits, sizeof other_limits);
  cpu->heap = (Map){0};
  cpu->heap_bytes = 0;
  cpu->heap_limit = DEFAULT_HEAP_BYTES;
}

static size_t *find_limit(unsigned limit) {
  size_t *heap_limit = &executor()->heap_limit; // opening the executor sets the defaults
  if (limit == SYNC_DEPTH && architecture()->sm >= 90) return NULL;
  return limit == MALLOC_HEAP_SIZE ? heap_limit : &other_limits[limit];
}

EXPORT CudaError cudaDeviceSetLimit(unsigned limit, size_t value) {
  ENTER_RUNTIME();
  if (limit >= LIMITS) return noted(cudaErrorInvalidValue);
  size_t *place = find_limit(limit);
  if (!place) return noted(cudaErrorUnsupportedLimit);
  bool was_used = (limit == MALLOC_HEAP_SIZE && executor()->heap.count) || (limit == PRINTF_FIFO_SIZE && has_printed());
  if (was_used) return noted(cudaErrorInvalidValue);
  *place = value;
  return cudaSuccess;
}

EXPORT CudaError cudaDeviceGetLimit(size_t *value, unsigned limit) {
  ENTER_RUNTIME();
  if (limit >= LIMITS || !value) return noted(cudaErrorInvalidValue);
  const size_t *place = find_limit(limit);
  if (!place) return noted(cudaErrorUnsupportedLimit);
  *value = *place;
  return cudaSuccess;
}
