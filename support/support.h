// Small helpers that all the C code shares. Running out of memory ends the process: the worker's
// supervisor then reports the case in hand as UNRESOLVED and goes on with the next.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

// Put this before a hot function to build it for wider host vectors too. The loader picks the best that it can run.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

// Prints the message and exits with status 2.
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);

void *allocate_zeroed(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);

// The file's bytes with a NUL after them, or NULL with errno set. `size` may be NULL.
char *read_file(const char *path, size_t *size);

// A growable array. Start it zeroed, and free `items`.
#define VECTOR(type) struct { type *items; size_t count, capacity; }
#define PUSH(vector, ...) \
  do { \
    if ((vector).count == (vector).capacity) { \
      (vector).capacity = (vector).capacity ? 2 * (vector).capacity : 8; \
      (vector).items = reallocate((vector).items, (vector).capacity, sizeof *(vector).items); \
    } \
    (vector).items[(vector).count] = (__VA_ARGS__); \
    (vector).count++; \
  } while (0)
