// Device, pinned and managed memory, and copies. All of it is host memory that the executor lets kernels reach, so a
// copy only has to check its bounds.
#include "executor/cudart/runtime.h"

#include <stdlib.h>

// As cudaPointerGetAttributes reports them.
typedef enum { MEMORY_UNREGISTERED, MEMORY_HOST, MEMORY_DEVICE, MEMORY_MANAGED } MemoryType;
typedef enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFERRED } Direction;
typedef enum { GIVEN_BACK, BY_CUDA_FREE, BY_CUDA_FREE_HOST, BY_UNREGISTERING, WITH_ITS_MODULE } Release;

typedef struct {
  MemoryType type;
  Release release;
} Allocation;

enum { PITCH_ALIGNMENT = 512 };

static Arena arena;
static Map allocations; // by start; a region that has none is a variable, or comes from the device's heap

static Allocation *allocation_at(const void *start) {
  void **slot = map_slot(&allocations, &arena, &start, sizeof start);
  if (!*slot) *slot = arena_allocate(&arena, sizeof(Allocation));
  return *slot;
}

static const Region *region_of(const void *pointer, size_t size) {
  return find_region(&executor()->memory, (uintptr_t)pointer, size);
}

static MemoryType type_of(const void *pointer) {
  const Region *region = region_of(pointer, 1);
  if (!region) return MEMORY_UNREGISTERED;
  const Allocation *allocation = allocation_at(host_bytes(region->start));
  return allocation->release == GIVEN_BACK ? MEMORY_DEVICE : allocation->type;
}

void mark_managed(void *variable) { *allocation_at(variable) = (Allocation){MEMORY_MANAGED, WITH_ITS_MODULE}; }

bool is_managed_allocation(const void *start, size_t size) {
  LOCK_RUNTIME();
  if (type_of(start) != MEMORY_MANAGED) return false;
  const Region *region = region_of(start, 1);
  return region->start == (uintptr_t)start && (!size || size == region->size);
}

static CudaError allocate(void **pointer, size_t size, Allocation allocation) {
  ENTER_RUNTIME();
  if (!pointer) return noted(cudaErrorInvalidValue);
  *pointer = size ? host_bytes(allocate_region(&executor()->memory, size, 0)) : NULL;
  if (*pointer) *allocation_at(*pointer) = allocation;
  return noted(size && !*pointer ? cudaErrorMemoryAllocation : cudaSuccess);
}

static bool give_back(void *start, Release release) {
  if (allocation_at(start)->release != release) return false;
  allocation_at(start)->release = GIVEN_BACK;
  return remove_region(&executor()->memory, (uintptr_t)start);
}

void free_allocations(void) {
  const RegionTable *memory = &executor()->memory;
  for (size_t i = memory->regions.count; i-- > 0;) {
    void *start = host_bytes(memory->regions.items[i].start);
    Allocation *allocation = allocation_at(start);
    if (allocation->release != GIVEN_BACK && allocation->release != WITH_ITS_MODULE)
      give_back(start, allocation->release);
    allocation->release = GIVEN_BACK;
  }
}

static CudaError free_after_waiting(void *pointer, Release release) {
  ENTER_RUNTIME();
  if (synchronize()) return lasting_error();
  return noted(!pointer || give_back(pointer, release) ? cudaSuccess : cudaErrorInvalidValue);
}

EXPORT CudaError cudaMalloc(void **pointer, size_t size) {
  return allocate(pointer, size, (Allocation){MEMORY_DEVICE, BY_CUDA_FREE});
}

EXPORT CudaError cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };
  if (flags != ATTACH_GLOBAL && flags != ATTACH_HOST) return noted(cudaErrorInvalidValue);
  return allocate(pointer, size, (Allocation){MEMORY_MANAGED, BY_CUDA_FREE});
}

EXPORT CudaError cudaMallocHost(void **pointer, size_t size) {
  return allocate(pointer, size, (Allocation){MEMORY_HOST, BY_CUDA_FREE_HOST});
}

EXPORT CudaError cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  size_t size = 0;
  if (!pitch) return noted(cudaErrorInvalidValue);
  *pitch = align_up(width, PITCH_ALIGNMENT);
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size)) return noted(cudaErrorMemoryAllocation);
  return cudaMalloc(pointer, size);
}

EXPORT CudaError cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  enum { ALL_FLAGS = 7 };
  return flags > ALL_FLAGS ? noted(cudaErrorInvalidValue) : cudaMallocHost(pointer, size);
}

EXPORT CudaError cudaFree(void *pointer) { return free_after_waiting(pointer, BY_CUDA_FREE); }
EXPORT CudaError cudaFreeHost(void *pointer) { return free_after_waiting(pointer, BY_CUDA_FREE_HOST); }

EXPORT CudaError cudaMallocAsync(void **pointer, size_t size, Stream stream) {
  return is_stream(stream) ? cudaMalloc(pointer, size) : noted(cudaErrorInvalidResourceHandle);
}
ALSO_WITH_SUFFIX(cudaMallocAsync, _ptsz);

EXPORT CudaError cudaFreeAsync(void *pointer, Stream stream) {
  ENTER_RUNTIME();
  if (!is_stream(stream)) return noted(cudaErrorInvalidResourceHandle);
  if (type_of(pointer) == MEMORY_MANAGED) return noted(cudaErrorNotSupported);
  return noted(!pointer || give_back(pointer, BY_CUDA_FREE) ? cudaSuccess : cudaErrorInvalidValue);
}
ALSO_WITH_SUFFIX(cudaFreeAsync, _ptsz);

EXPORT CudaError cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  enum { ALL_FLAGS = 15 };
  ENTER_RUNTIME();
  if (!pointer || !size || flags > ALL_FLAGS || type_of(pointer) == MEMORY_DEVICE) return noted(cudaErrorInvalidValue);
  const Region *last = region_below(&executor()->memory, (uintptr_t)pointer + size - 1);
  if (last && last->start + last->size > (uintptr_t)pointer) return noted(cudaErrorHostMemoryAlreadyRegistered);
  add_region(&executor()->memory, pointer, size, false);
  *allocation_at(pointer) = (Allocation){MEMORY_HOST, BY_UNREGISTERING};
  return cudaSuccess;
}

EXPORT CudaError cudaHostUnregister(void *pointer) {
  ENTER_RUNTIME();
  if (give_back(pointer, BY_UNREGISTERING)) return cudaSuccess;
  return noted(!pointer || type_of(pointer) == MEMORY_HOST ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered);
}

EXPORT CudaError cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
  ENTER_RUNTIME();
  if (!device || flags || type_of(host) != MEMORY_HOST) return noted(cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

typedef struct {
  MemoryType type;
  int device;
  const void *device_pointer, *host_pointer;
} PointerAttributes;

EXPORT CudaError cudaPointerGetAttributes(PointerAttributes *attributes, const void *pointer) {
  enum { NO_DEVICE = -2 };
  ENTER_RUNTIME();
  if (!attributes) return noted(cudaErrorInvalidValue);
  MemoryType type = type_of(pointer);
  bool known = type != MEMORY_UNREGISTERED;
  *attributes =
      (PointerAttributes){type, known ? 0 : NO_DEVICE, known ? pointer : NULL, type == MEMORY_DEVICE ? NULL : pointer};
  return cudaSuccess;
}

EXPORT CudaError cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  ENTER_RUNTIME();
  if (free_bytes) *free_bytes = MAX_ALLOCATED_BYTES - executor()->memory.allocated_bytes;
  if (total_bytes) *total_bytes = MAX_ALLOCATED_BYTES;
  return cudaSuccess;
}

// Prefetching and advice change nothing here.
EXPORT CudaError cudaMemPrefetchAsync(const void *pointer, size_t size) {
  ENTER_RUNTIME();
  return noted(type_of(pointer) == MEMORY_MANAGED && region_of(pointer, size) ? cudaSuccess : cudaErrorInvalidValue);
}
ALSO_WITH_SUFFIX(cudaMemPrefetchAsync, _ptsz);
ALSO_WITH_SUFFIX(cudaMemPrefetchAsync, _v2);
ALSO_WITH_SUFFIX(cudaMemPrefetchAsync, _v2_ptsz);

EXPORT CudaError cudaMemAdvise(const void *pointer, size_t size) { return cudaMemPrefetchAsync(pointer, size); }
ALSO_WITH_SUFFIX(cudaMemAdvise, _v2);

// Memory that the runtime does not know can only be the host's.
static bool is_in_bounds(const void *start, size_t pitch, size_t width, size_t height, bool on_device) {
  size_t span = 0;
  if (__builtin_mul_overflow(pitch, height - 1, &span) || __builtin_add_overflow(span, width, &span)) return false;
  return region_of(start, span) || (start && !on_device && !region_of(start, 1));
}

EXPORT CudaError cudaMemcpy2DAsync(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                                   size_t height, Direction direction, Stream stream) {
  ENTER_RUNTIME();
  if (direction > INFERRED) return noted(cudaErrorInvalidMemcpyDirection);
  if (!is_stream(stream)) return noted(cudaErrorInvalidResourceHandle);
  if (!width || !height) return cudaSuccess;
  if (width > to_pitch || width > from_pitch)
    return noted(height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  if (!is_in_bounds(to, to_pitch, width, height, direction == HOST_TO_DEVICE || direction == DEVICE_TO_DEVICE) ||
      !is_in_bounds(from, from_pitch, width, height, direction == DEVICE_TO_HOST || direction == DEVICE_TO_DEVICE))
    return noted(cudaErrorInvalidValue);
  for (size_t row = 0; row < height && !has_faulted(); row++)
    memmove(to + row * to_pitch, from + row * from_pitch, width);
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaMemcpy2DAsync, _ptsz);

static CudaError then_wait(CudaError error) {
  LOCK_RUNTIME();
  return error ? error : synchronize();
}

EXPORT CudaError cudaMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                              size_t height, Direction direction) {
  return then_wait(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, direction, NULL));
}
ALSO_WITH_SUFFIX(cudaMemcpy2D, _ptds);

EXPORT CudaError cudaMemcpyAsync(void *to, const void *from, size_t size, Direction direction, Stream stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, direction, stream);
}
ALSO_WITH_SUFFIX(cudaMemcpyAsync, _ptsz);

EXPORT CudaError cudaMemcpy(void *to, const void *from, size_t size, Direction direction) {
  return then_wait(cudaMemcpyAsync(to, from, size, direction, NULL));
}
ALSO_WITH_SUFFIX(cudaMemcpy, _ptds);

EXPORT CudaError cudaMemset2DAsync(char *to, size_t pitch, int value, size_t width, size_t height, Stream stream) {
  ENTER_RUNTIME();
  if (!is_stream(stream)) return noted(cudaErrorInvalidResourceHandle);
  if (!width || !height) return cudaSuccess;
  if ((width > pitch && height > 1) || !is_in_bounds(to, pitch, width, height, true))
    return noted(cudaErrorInvalidValue);
  for (size_t row = 0; row < height; row++) memset(to + row * pitch, value, width);
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaMemset2DAsync, _ptsz);

EXPORT CudaError cudaMemset2D(char *to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, NULL);
}
ALSO_WITH_SUFFIX(cudaMemset2D, _ptds);

EXPORT CudaError cudaMemsetAsync(void *to, int value, size_t size, Stream stream) {
  return cudaMemset2DAsync(to, size, value, size, 1, stream);
}
ALSO_WITH_SUFFIX(cudaMemsetAsync, _ptsz);

EXPORT CudaError cudaMemset(void *to, int value, size_t size) { return cudaMemsetAsync(to, value, size, NULL); }
ALSO_WITH_SUFFIX(cudaMemset, _ptds);

typedef struct {
  char *bytes;
  size_t size;
} Variable;

// Checks that the variable has `size` bytes from `offset` on.
static CudaError find_variable(const void *shadow, size_t offset, size_t size, Variable *variable) {
  ENTER_RUNTIME();
  const Registered *entry = find_registered(shadow);
  const Symbol *symbol = entry ? symbol_of(entry) : NULL;
  if (!symbol || symbol->function || symbol->external) return noted(cudaErrorInvalidSymbol);
  *variable = (Variable){(char *)host_bytes(variable_address(module_of(entry), symbol)), symbol->size};
  return noted(offset > symbol->size || size > symbol->size - offset ? cudaErrorInvalidValue : cudaSuccess);
}

EXPORT CudaError cudaGetSymbolAddress(void **address, const void *shadow) {
  Variable variable;
  CudaError error = find_variable(shadow, 0, 0, &variable);
  if (!error) *address = variable.bytes;
  return error;
}

EXPORT CudaError cudaGetSymbolSize(size_t *size, const void *shadow) {
  Variable variable;
  CudaError error = find_variable(shadow, 0, 0, &variable);
  if (!error) *size = variable.size;
  return error;
}

EXPORT CudaError cudaMemcpyToSymbolAsync(const void *shadow, const void *from, size_t size, size_t offset,
                                         Direction direction, Stream stream) {
  if (!size) return cudaSuccess;
  Variable variable;
  CudaError error = find_variable(shadow, offset, size, &variable);
  if (!error && (direction == HOST_TO_HOST || direction == DEVICE_TO_HOST))
    return noted(cudaErrorInvalidMemcpyDirection);
  return error ? error : cudaMemcpyAsync(variable.bytes + offset, from, size, direction, stream);
}
ALSO_WITH_SUFFIX(cudaMemcpyToSymbolAsync, _ptsz);

EXPORT CudaError cudaMemcpyFromSymbolAsync(void *to, const void *shadow, size_t size, size_t offset,
                                           Direction direction, Stream stream) {
  if (!size) return cudaSuccess;
  Variable variable;
  CudaError error = find_variable(shadow, offset, size, &variable);
  if (!error && (direction == HOST_TO_HOST || direction == HOST_TO_DEVICE))
    return noted(cudaErrorInvalidMemcpyDirection);
  return error ? error : cudaMemcpyAsync(to, variable.bytes + offset, size, direction, stream);
}
ALSO_WITH_SUFFIX(cudaMemcpyFromSymbolAsync, _ptsz);

EXPORT CudaError cudaMemcpyToSymbol(const void *shadow, const void *from, size_t size, size_t offset,
                                    Direction direction) {
  return then_wait(cudaMemcpyToSymbolAsync(shadow, from, size, offset, direction, NULL));
}
ALSO_WITH_SUFFIX(cudaMemcpyToSymbol, _ptds);

EXPORT CudaError cudaMemcpyFromSymbol(void *to, const void *shadow, size_t size, size_t offset, Direction direction) {
  return then_wait(cudaMemcpyFromSymbolAsync(to, shadow, size, offset, direction, NULL));
}
ALSO_WITH_SUFFIX(cudaMemcpyFromSymbol, _ptds);
