// Many small allocations that are freed together, and a hash table that lives among them.
#pragma once

#include "support/support.h"

#include <stdint.h>

// Start it zeroed.
typedef struct {
  VECTOR(void *) chunks;
  uint8_t *next;
  size_t left, total; // bytes: of the last chunk, and of all
} Arena;

// Zeroed. Blocks of a cache line or more start on one.
void *arena_allocate(Arena *, size_t size);
void *arena_copy(Arena *, const void *bytes, size_t size); // followed by a NUL
char *arena_format(Arena *, const char *format, ...) PRINTF_LIKE(2, 3);
void free_arena(Arena *);

// A hash table from byte strings to pointers. Start it zeroed.
typedef struct {
  struct MapEntry **buckets;
  size_t bucket_count, count;
} Map;

void *map_find(const Map *, const void *key, size_t key_size); // NULL if absent
// Where the key's value is kept; NULL is there at first. The key is copied.
void **map_slot(Map *, Arena *, const void *key, size_t key_size);

// `hash` is 0, or the hash of what came before.
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
