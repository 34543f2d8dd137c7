// Where we carve up a block of memory ourselves, these tell AddressSanitizer which of its bytes are in use. In other
// builds they do nothing.
#pragma once

#ifdef WARPCHECK_SANITIZED
#include <sanitizer/asan_interface.h>

enum { RED_ZONE_BYTES = 16 };
#define FORBID_BYTES(start, size) __asan_poison_memory_region(start, size)
#define ALLOW_BYTES(start, size) __asan_unpoison_memory_region(start, size)
#else
enum { RED_ZONE_BYTES = 0 };
#define FORBID_BYTES(start, size) ((void)0)
#define ALLOW_BYTES(start, size) ((void)0)
#endif
