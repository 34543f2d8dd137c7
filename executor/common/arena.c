#include "executor/common/arena.h"

#include "executor/common/sanitizer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 15, CACHE_LINE = 64 };

void *arena_allocate(Arena *arena, size_t size) {
  size_t alignment = size >= CACHE_LINE ? CACHE_LINE : _Alignof(max_align_t);
  size_t needed = alignment + size + RED_ZONE_BYTES;
  if (needed > arena->left) {
    arena->left = needed > CHUNK_BYTES ? needed : CHUNK_BYTES;
    arena->next = reallocate(NULL, arena->left, 1);
    FORBID_BYTES(arena->next, arena->left);
    arena->total += arena->left;
    PUSH(arena->chunks, arena->next);
  }
  size_t padding = -(uintptr_t)arena->next & (alignment - 1);
  uint8_t *block = arena->next + padding;
  arena->next = block + size + RED_ZONE_BYTES;
  arena->left -= padding + size + RED_ZONE_BYTES;
  ALLOW_BYTES(block, size);
  return memset(block, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  void *copy = arena_allocate(arena, size + 1);
  return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return arena_copy(arena, text, strlen(text));
}

void free_arena(Arena *arena) {
  for (size_t i = 0; i < arena->chunks.count; i++) free(arena->chunks.items[i]);
  free(arena->chunks.items);
  *arena = (Arena){0};
}

typedef struct MapEntry {
  struct MapEntry *next;
  void *value;
  uint64_t hash;
  size_t key_size;
  uint8_t key[];
} MapEntry;

// FNV-1a, with the well-mixed high half folded into the low one.
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
  hash ^= 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  return hash ^ hash >> 32;
}

static MapEntry **bucket_of(const Map *map, uint64_t hash) { return &map->buckets[hash & (map->bucket_count - 1)]; }

static MapEntry *find_entry(const Map *map, uint64_t hash, const void *key, size_t key_size) {
  for (MapEntry *entry = map->count ? *bucket_of(map, hash) : NULL; entry; entry = entry->next)
    if (entry->hash == hash && entry->key_size == key_size && !memcmp(entry->key, key, key_size)) return entry;
  return NULL;
}

static void link_entry(Map *map, MapEntry *entry) {
  entry->next = *bucket_of(map, entry->hash);
  *bucket_of(map, entry->hash) = entry;
}

static void grow(Map *map, Arena *arena) {
  Map old = *map;
  map->bucket_count = old.bucket_count ? 4 * old.bucket_count : 32;
  map->buckets = arena_allocate(arena, map->bucket_count * sizeof(MapEntry *));
  for (size_t i = 0; i < old.bucket_count; i++)
    for (MapEntry *entry = old.buckets[i], *next; entry; entry = next) {
      next = entry->next;
      link_entry(map, entry);
    }
}

void *map_find(const Map *map, const void *key, size_t key_size) {
  MapEntry *entry = map->count ? find_entry(map, hash_bytes(0, key, key_size), key, key_size) : NULL;
  return entry ? entry->value : NULL;
}

void **map_slot(Map *map, Arena *arena, const void *key, size_t key_size) {
  uint64_t hash = hash_bytes(0, key, key_size);
  MapEntry *entry = find_entry(map, hash, key, key_size);
  if (entry) return &entry->value;
  if (map->count == map->bucket_count) grow(map, arena);
  entry = arena_allocate(arena, sizeof *entry + key_size);
  entry->hash = hash;
  entry->key_size = key_size;
  memcpy(entry->key, key, key_size);
  link_entry(map, entry);
  map->count++;
  return &entry->value;
}
