// The runtime's calls, used rightly and wrongly. The reference output is what NVIDIA's runtime prints on a GPU, so
// this holds the stand-in to it.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__device__ int variable[4];
__managed__ int shared_variable = 3;

__global__ void increment(int *values) { values[threadIdx.x]++; }
__global__ void say(int value) { printf("device %d\n", value); }
__global__ void take_heap(size_t size) {
  void *block = malloc(size);
  printf("heap %s\n", block ? "granted" : "refused");
  free(block);
}
__global__ void with_shared(int *value) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = *value;
  __syncthreads();
  *value = fixed[*value & 1] + dynamic[0];
}
__global__ void idle() {}
__global__ void stop() { __trap(); }

static int type_of(const void *pointer) {
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

static void memory() {
  int *device, *pinned, *managed, *mapped, host[4] = {1, 2, 3, 4};
  cudaMalloc(&device, sizeof host);
  cudaMallocHost(&pinned, sizeof host);
  cudaMallocManaged(&managed, sizeof host);
  printf("types %d %d %d %d %d\n", type_of(host), type_of(pinned), type_of(device + 1), type_of(managed),
         type_of(&shared_variable));
  SHOW(cudaMemcpy(device, host, sizeof host, cudaMemcpyDefault));
  SHOW(cudaMemset(device + 3, 0, sizeof(int)));
  SHOW(cudaMemcpy(pinned, device, sizeof host, cudaMemcpyDeviceToHost));
  SHOW(cudaHostGetDevicePointer(&mapped, pinned, 0));
  increment<<<1, 4>>>(mapped);
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", pinned[0], pinned[1], pinned[2], pinned[3]);
  SHOW(cudaMemcpy(device + 1, host, sizeof host, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemcpyToSymbol(variable, host, sizeof host, 4));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMalloc(&mapped, (size_t)1 << 50));
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(nullptr));
}

static void pitched_and_registered() {
  char *device, text[] = "abcdef", *page = (char *)aligned_alloc(4096, 4096);
  size_t pitch;
  cudaMallocPitch(&device, &pitch, 3, 2);
  cudaMemcpy2D(device, pitch, text, 3, 3, 2, cudaMemcpyHostToDevice);
  cudaMemset2D(device + 1, pitch, '-', 1, 2);
  cudaMemcpy2D(text, 3, device, pitch, 3, 2, cudaMemcpyDeviceToHost);
  printf("%s, pitch %zu\n", text, pitch);
  SHOW(cudaMemcpy2D(text, 2, device, pitch, 3, 2, cudaMemcpyDeviceToHost));
  SHOW(cudaHostRegister(page, 4096, 0));
  SHOW(cudaHostRegister(page, 4096, 0));
  SHOW(cudaHostUnregister(page));
  SHOW(cudaHostUnregister(page));
}

static void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t start, end, untimed;
  float milliseconds = -1;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(start, stream);
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  say<<<1, 1, 0, stream>>>(1);
  printf("host, before the wait\n");
  cudaEventRecord(end, stream);
  cudaEventRecord(untimed, stream);
  cudaStreamSynchronize(stream);
  cudaLaunchHostFunc(stream, [](void *) { printf("host function\n"); }, nullptr);
  cudaStreamSynchronize(stream);
  SHOW(cudaStreamWaitEvent(cudaStreamPerThread, end));
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
  printf("time %s\n", milliseconds >= 0 ? "measured" : "missing");
  SHOW(cudaStreamDestroy(stream));
}

static void device() {
  cudaDeviceProp all;
  int attribute;
  cudaGetDeviceProperties(&all, 0);
  cudaDeviceGetAttribute(&attribute, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  printf("%d.%d: warp %d, threads %d %d, grid %d, blocks %d\n", all.major, all.minor, all.warpSize,
         all.maxThreadsPerBlock, all.maxThreadsPerMultiProcessor, all.maxGridSize[1], all.maxBlocksPerMultiProcessor);
  printf("shared %zu %zu %d %zu %zu, constant %zu, unified %d, managed %d, clusters %d\n", all.sharedMemPerBlock,
         all.sharedMemPerBlockOptin, attribute, all.sharedMemPerMultiprocessor, all.reservedSharedMemPerBlock,
         all.totalConstMem, all.unifiedAddressing, all.managedMemory, all.clusterLaunch);
  SHOW(cudaSetDevice(99));
}

static void launches() {
  int *value, blocks;
  cudaFuncAttributes attributes;
  cudaMallocManaged(&value, sizeof *value);
  *value = 0;
  cudaFuncGetAttributes(&attributes, with_shared);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 128, 40 << 10);
  printf("shared %zu and %d, %d blocks\n", attributes.sharedSizeBytes, attributes.maxDynamicSharedSizeBytes, blocks);
  cudaGetLastError();
  with_shared<<<1, 2, 60 << 10>>>(value);
  SHOW(cudaGetLastError());
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  with_shared<<<1, 2, 60 << 10>>>(value);
  SHOW(cudaGetLastError());
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  take_heap<<<1, 1>>>(16 << 20);
  take_heap<<<1, 1>>>(256 << 20);
  cudaDeviceSynchronize();
}

static void flags_and_directions() {
  cudaStream_t stream;
  cudaEvent_t event;
  void *pointer;
  int host = 0;
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaEventCreateWithFlags(&event, 8));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaMallocManaged(&pointer, 4, 0));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaHostAlloc(&pointer, 4, 8));
  SHOW(cudaMemcpyToSymbol(variable, &host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(variable, &host, 4, 0, cudaMemcpyHostToHost));
  SHOW(cudaMemcpyFromSymbol(&host, variable, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromSymbol(&host, variable, 4, 0, cudaMemcpyDefault));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
  SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
}

static cudaError_t launch_clusters(unsigned blocks, unsigned cluster) {
  cudaLaunchAttribute size = {};
  size.id = cudaLaunchAttributeClusterDimension;
  size.val.clusterDim = {cluster, 1, 1};
  cudaLaunchConfig_t config = {blocks, 1, 0, nullptr, &size, 1};
  return cudaLaunchKernelEx(&config, idle);
}

static void clusters() {
  SHOW(launch_clusters(8, 8));
  SHOW(launch_clusters(3, 2));
  SHOW(launch_clusters(16, 16));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(launch_clusters(16, 16));
  SHOW(launch_clusters(32, 32));
}

static void device_settings() {
  unsigned flags;
  size_t limit;
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaSetDeviceFlags(0x100));
  SHOW(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
  SHOW(cudaInitDevice(0, cudaDeviceScheduleSpin, 0));
  cudaGetDeviceFlags(&flags);
  printf("device flags %u\n", flags);
  SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)9));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  SHOW(cudaDeviceSetLimit((cudaLimit)50, 4));
  SHOW(cudaDeviceGetLimit(&limit, (cudaLimit)50));
  SHOW(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
}

static void kernel_settings() {
  int blocks;
  cudaFuncAttributes attributes;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, say, 32, 10649);
  SHOW(cudaFuncSetAttribute(say, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  SHOW(cudaFuncSetAttribute(say, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(say, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
  SHOW(cudaFuncSetAttribute(say, cudaFuncAttributeClusterSchedulingPolicyPreference, 7));
  SHOW(cudaFuncSetAttribute(say, cudaFuncAttributeClusterDimMustBeSet, 1));
  SHOW(cudaFuncSetCacheConfig(say, (cudaFuncCache)9));
  cudaFuncGetAttributes(&attributes, say);
  printf("%d blocks, carveout %d, policy %d\n", blocks, attributes.preferredShmemCarveout,
         attributes.clusterSchedulingPolicyPreference);
}

static void stream_arguments() {
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void *) {};
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaEventRecord(event);
  SHOW(cudaStreamAddCallback(stream, callback, nullptr, 1));
  SHOW(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
  SHOW(cudaStreamWaitEvent(stream, event, 8));
  SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  puts(cudaGetErrorString(cudaGetLastError()));
  SHOW(cudaEventElapsedTime(nullptr, event, event));
  SHOW(cudaStreamGetFlags(stream, nullptr));
  SHOW(cudaStreamGetPriority(stream, nullptr));
}

static void kinds_of_memory() {
  char *device, *managed, *mapped, *page = (char *)aligned_alloc(4096, 4096);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&device, 64);
  cudaMallocManaged(&managed, 64);
  SHOW(cudaMemcpy2D(device, 2, page, 4, 4, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 2, page, 4, 4, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, page, 2, 4, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 2, 0, 4, 1));
  SHOW(cudaMemset2D(device, 2, 0, 4, 2));
  SHOW(cudaMemcpyToSymbol(variable, page, 0, 99));
  SHOW(cudaMemcpyFromSymbol(page, variable, 0, 99));
  SHOW(cudaHostRegister(device, 64, 0));
  SHOW(cudaHostRegister(page, 4096, 0x100));
  SHOW(cudaHostRegister(page, 4096, cudaHostRegisterMapped));
  SHOW(cudaHostGetDevicePointer(&mapped, page, 1));
  SHOW(cudaHostUnregister(page + 8));
  SHOW(cudaHostUnregister(nullptr));
  SHOW(cudaStreamAttachMemAsync(stream, device));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 8));
  SHOW(cudaStreamAttachMemAsync(stream, managed));
  SHOW(cudaStreamAttachMemAsync(stream, &shared_variable));
  SHOW(cudaFreeAsync(managed, stream));
}

static void reset() {
  size_t heap;
  cudaFuncCache cache;
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 0));
  idle<<<1, 1, 16>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);
  SHOW(cudaDeviceReset());
  cudaDeviceGetCacheConfig(&cache);
  cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
  printf("after a reset: heap %zu, cache %d\n", heap, cache);
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
}

// The error comes with the first wait, and stays.
static void fault() {
  void *pointer;
  cudaGetLastError();
  stop<<<1, 1>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc(&pointer, 4));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
}

int main() {
  memory();
  pitched_and_registered();
  streams_and_events();
  device();
  launches();
  flags_and_directions();
  clusters();
  device_settings();
  kernel_settings();
  stream_arguments();
  kinds_of_memory();
  reset();
  fault();
}
