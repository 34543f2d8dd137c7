// Streams and events. Work is never pending, so they only have to be valid handles, and remember when they were used.
#include "executor/cudart/runtime.h"

#include <time.h>

typedef enum { HANDLE_DESTROYED, HANDLE_STREAM, HANDLE_EVENT } HandleKind;

typedef struct Handle {
  HandleKind kind;
  unsigned flags;
  bool recorded;
  struct timespec time;
} Handle, *Event;

enum { LAST_DEFAULT_STREAM = 2 }; // NULL, cudaStreamLegacy and cudaStreamPerThread
enum { STREAM_NON_BLOCKING = 1 };
enum { ONLY_WHILE_CAPTURING = 1 }; // cudaEventWaitExternal and cudaEventRecordExternal
enum { EVENT_DISABLE_TIMING = 2, EVENT_INTERPROCESS = 4, ALL_EVENT_FLAGS = 7 };

// Handles are never reused, so that a stale one is always refused.
static Arena arena;
static Map handles;

static bool is_handle(const Handle *handle, HandleKind kind) {
  LOCK_RUNTIME();
  return map_find(&handles, &handle, sizeof(void *)) && handle->kind == kind;
}

static bool is_default_stream(Stream stream) { return (uintptr_t)stream <= LAST_DEFAULT_STREAM; }
bool is_stream(Stream stream) { return is_default_stream(stream) || is_handle(stream, HANDLE_STREAM); }

static CudaError check_handles(bool valid) {
  ENTER_RUNTIME();
  return noted(valid ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

static CudaError wait_for(bool valid) {
  LOCK_RUNTIME();
  return valid ? synchronize() : noted(cudaErrorInvalidResourceHandle);
}

static CudaError create(Handle **created, Handle contents) {
  ENTER_RUNTIME();
  if (!created) return noted(cudaErrorInvalidValue);
  *created = arena_copy(&arena, &contents, sizeof contents);
  *map_slot(&handles, &arena, created, sizeof(void *)) = *created;
  return cudaSuccess;
}

static CudaError destroy(Handle *handle, HandleKind kind) {
  CudaError error = check_handles(is_handle(handle, kind));
  if (!error) handle->kind = HANDLE_DESTROYED;
  return error;
}

EXPORT CudaError cudaStreamCreateWithPriority(Stream *stream, unsigned flags, int priority) {
  (void)priority; // the device has only one
  if (flags > STREAM_NON_BLOCKING) return noted(cudaErrorInvalidValue);
  return create(stream, (Handle){.kind = HANDLE_STREAM, .flags = flags});
}

EXPORT CudaError cudaStreamCreateWithFlags(Stream *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

EXPORT CudaError cudaStreamCreate(Stream *stream) { return cudaStreamCreateWithFlags(stream, 0); }
EXPORT CudaError cudaStreamDestroy(Stream stream) { return destroy(stream, HANDLE_STREAM); }

EXPORT CudaError cudaStreamSynchronize(Stream stream) { return wait_for(is_stream(stream)); }
ALSO_WITH_SUFFIX(cudaStreamSynchronize, _ptsz);

EXPORT CudaError cudaStreamQuery(Stream stream) { return wait_for(is_stream(stream)); }
ALSO_WITH_SUFFIX(cudaStreamQuery, _ptsz);

static CudaError check_stream(Stream stream, bool valid_arguments) {
  return valid_arguments ? check_handles(is_stream(stream)) : noted(cudaErrorInvalidValue);
}

EXPORT CudaError cudaStreamGetFlags(Stream stream, unsigned *flags) {
  CudaError error = check_stream(stream, flags);
  if (!error) *flags = is_default_stream(stream) ? 0 : stream->flags;
  return error;
}
ALSO_WITH_SUFFIX(cudaStreamGetFlags, _ptsz);

// The only priority, the only device, and "not capturing" are all 0.
static CudaError answer_zero(Stream stream, int *answer) {
  if (answer) *answer = 0;
  return check_stream(stream, answer);
}

EXPORT CudaError cudaStreamGetPriority(Stream stream, int *priority) { return answer_zero(stream, priority); }
ALSO_WITH_SUFFIX(cudaStreamGetPriority, _ptsz);
EXPORT CudaError cudaStreamGetDevice(Stream stream, int *device) { return answer_zero(stream, device); }
ALSO_WITH_SUFFIX(cudaStreamGetDevice, _ptsz);
EXPORT CudaError cudaStreamIsCapturing(Stream stream, int *status) { return answer_zero(stream, status); }
ALSO_WITH_SUFFIX(cudaStreamIsCapturing, _ptsz);

EXPORT CudaError cudaStreamAttachMemAsync(Stream stream, const void *start, size_t size) {
  return check_stream(stream, is_managed_allocation(start, size));
}
ALSO_WITH_SUFFIX(cudaStreamAttachMemAsync, _ptsz);

EXPORT CudaError cudaStreamWaitEvent(Stream stream, Event event, unsigned flags) {
  if (flags) return noted(flags == ONLY_WHILE_CAPTURING ? cudaErrorIllegalState : cudaErrorInvalidValue);
  return check_handles(is_stream(stream) && is_handle(event, HANDLE_EVENT));
}
ALSO_WITH_SUFFIX(cudaStreamWaitEvent, _ptsz);

EXPORT CudaError cudaLaunchHostFunc(Stream stream, void (*function)(void *), void *data) {
  if (!function) return noted(cudaErrorInvalidValue);
  CudaError error = wait_for(is_stream(stream));
  if (!error) function(data);
  return error;
}
ALSO_WITH_SUFFIX(cudaLaunchHostFunc, _ptsz);

EXPORT CudaError cudaStreamAddCallback(Stream stream, void (*callback)(Stream, CudaError, void *), void *data,
                                       unsigned flags) {
  CudaError error = check_stream(stream, callback && !flags);
  if (!error) callback(stream, wait_for(true), data);
  return error;
}
ALSO_WITH_SUFFIX(cudaStreamAddCallback, _ptsz);

EXPORT CudaError cudaEventCreateWithFlags(Event *event, unsigned flags) {
  if (flags > ALL_EVENT_FLAGS || (flags & EVENT_INTERPROCESS && !(flags & EVENT_DISABLE_TIMING)))
    return noted(cudaErrorInvalidValue);
  return create(event, (Handle){.kind = HANDLE_EVENT, .flags = flags});
}

EXPORT CudaError cudaEventCreate(Event *event) { return cudaEventCreateWithFlags(event, 0); }
EXPORT CudaError cudaEventDestroy(Event event) { return destroy(event, HANDLE_EVENT); }
EXPORT CudaError cudaEventSynchronize(Event event) { return wait_for(is_handle(event, HANDLE_EVENT)); }
EXPORT CudaError cudaEventQuery(Event event) { return cudaEventSynchronize(event); }

EXPORT CudaError cudaEventRecordWithFlags(Event event, Stream stream, unsigned flags) {
  CudaError error = cudaStreamWaitEvent(stream, event, flags);
  if (!error) event->recorded = clock_gettime(CLOCK_MONOTONIC, &event->time) == 0;
  return error;
}
ALSO_WITH_SUFFIX(cudaEventRecordWithFlags, _ptsz);

EXPORT CudaError cudaEventRecord(Event event, Stream stream) { return cudaEventRecordWithFlags(event, stream, 0); }
ALSO_WITH_SUFFIX(cudaEventRecord, _ptsz);

static bool has_time(Event event) {
  return is_handle(event, HANDLE_EVENT) && event->recorded && !(event->flags & EVENT_DISABLE_TIMING);
}

EXPORT CudaError cudaEventElapsedTime(float *milliseconds, Event start, Event end) {
  if (!milliseconds) return noted(cudaErrorInvalidValue);
  CudaError error = check_handles(has_time(start) && has_time(end));
  if (error) return error;
  *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                          (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaEventElapsedTime, _v2);
