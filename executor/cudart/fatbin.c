#include "executor/cudart/fatbin.h"

#include "executor/cudart/link.h"
#include "executor/limits.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct __attribute__((packed)) FatBinary {
  char signature[8];
  uint64_t entry_bytes;
};

// Its payload follows, `header_bytes` from its start.
typedef struct __attribute__((packed)) {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t payload_bytes;
  uint32_t compressed_bytes, unknown, code_version, sm, name_offset, name_bytes;
  uint64_t flags, reserved, plain_bytes;
} Entry;

enum { KIND_PTX = 1 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ARCH_SPECIFIC = 0x100000, FLAG_FAMILY_SPECIFIC = 0x200000 };

// The magic number, version 1, and the size of the header.
static const char signature[8] = {'\x50', '\xed', '\x55', '\xba', 1, 0, sizeof(FatBinary), 0};

bool is_fat_binary(const void *bytes) { return memcmp(bytes, signature, sizeof signature) == 0; }

FatBinaries find_fat_binaries(const char *bytes, size_t size) {
  FatBinaries found = {0};
  const char *end = bytes + size;
  for (const char *at = bytes; (at = memmem(at, end - at, signature, sizeof signature));) {
    const FatBinary *binary = (const FatBinary *)at;
    size_t room = end - at;
    bool whole = room >= sizeof *binary && binary->entry_bytes <= room - sizeof *binary;
    if (whole) PUSH(found, binary);
    at += whole ? sizeof *binary + binary->entry_bytes : sizeof signature;
  }
  return found;
}

static const char *payload_of(const Entry *entry) { return (const char *)entry + entry->header_bytes; }

// The entry after `previous`, or the first if that is NULL. NULL at the end, or where the sizes make no sense.
static const Entry *next_entry(const FatBinary *binary, const Entry *previous) {
  const char *first = (const char *)(binary + 1);
  const char *at = previous ? payload_of(previous) + previous->payload_bytes : first;
  size_t room = binary->entry_bytes - (at - first);
  const Entry *entry = (const Entry *)at;
  if (room < sizeof *entry || entry->header_bytes < sizeof *entry || entry->header_bytes > room) return NULL;
  return entry->payload_bytes <= room - entry->header_bytes ? entry : NULL;
}

#define FOR_ENTRIES(entry, binary) for (const Entry *entry = NULL; (entry = next_entry(binary, entry));)

static char suffix_of(const Entry *entry) {
  return entry->flags & FLAG_ARCH_SPECIFIC ? 'a' : entry->flags & FLAG_FAMILY_SPECIFIC ? 'f' : 0;
}

static bool runs_on(const Entry *entry, unsigned sm) {
  if (suffix_of(entry) == 'a') return entry->sm == sm;
  return entry->sm <= sm && (suffix_of(entry) != 'f' || entry->sm / 10 == sm / 10);
}

unsigned sm_number(const char *arch) { return strtoul(arch + strcspn(arch, "0123456789"), NULL, 10); }

unsigned newest_ptx_architecture(const FatBinary *binary) {
  unsigned newest = 0;
  FOR_ENTRIES(entry, binary) {
    if (entry->kind == KIND_PTX && entry->sm > newest) newest = entry->sm;
  }
  return newest;
}

static const Entry *best_ptx(const FatBinary *binary, unsigned sm) {
  const Entry *best = NULL;
  FOR_ENTRIES(entry, binary) {
    if (entry->kind != KIND_PTX || !runs_on(entry, sm)) continue;
    if (!best || entry->sm > best->sm || (entry->sm == best->sm && suffix_of(entry))) best = entry;
  }
  return best;
}

static char *explain_missing_ptx(const FatBinary *binary, unsigned sm) {
  unsigned newest = newest_ptx_architecture(binary);
  if (newest)
    return format_string(
        "the program's PTX is for sm_%u, and cannot run as sm_%u: pass --arch sm_%u, or build for sm_%u", newest, sm,
        newest, sm);
  return format_string("the program holds no PTX, which is what the CPU runs: build it with nvcc's -gencode "
                       "arch=compute_%u,code=compute_%u, or with clang's --cuda-include-ptx=all",
                       sm, sm);
}

static bool expand_zstd(void *function, const Entry *entry, char *text) {
  size_t (*decompress)(void *, size_t, const void *, size_t) = function;
  return decompress(text, entry->plain_bytes, payload_of(entry), entry->compressed_bytes) == entry->plain_bytes;
}

static bool expand_lz4(void *function, const Entry *entry, char *text) {
  int (*decompress)(const char *, char *, int, int) = function;
  int size = (int)entry->plain_bytes;
  return decompress(payload_of(entry), text, (int)entry->compressed_bytes, size) == size;
}

// The libraries are found at run time, so that warpcheck builds with nothing but a C compiler.
typedef struct {
  uint64_t flag;
  const char *library, *function;
  bool (*expand)(void *function, const Entry *, char *text);
} Compression;

static const Compression compressions[] = {{FLAG_ZSTD, "libzstd.so.1", "ZSTD_decompress", expand_zstd},
                                           {FLAG_LZ4, "liblz4.so.1", "LZ4_decompress_safe", expand_lz4}};

static char *decompress(const Entry *entry, const Compression *compression, char **problem) {
  void *library = dlopen(compression->library, RTLD_NOW);
  void *function = library ? dlsym(library, compression->function) : NULL;
  if (!function) {
    *problem = format_string("the program's PTX is compressed, and %s is not installed: install it, or build with "
                             "nvcc's --no-compress or clang's -Xcuda-fatbinary --compress=false",
                             compression->library);
    return NULL;
  }
  char *text = entry->compressed_bytes <= entry->payload_bytes ? allocate_zeroed(entry->plain_bytes + 1, 1) : NULL;
  if (text && compression->expand(function, entry, text)) return text;
  free(text);
  *problem = format_string("the program's compressed PTX is damaged");
  return NULL;
}

static const Compression *compression_of(const Entry *entry) {
  for (size_t i = 0; i < COUNT_OF(compressions); i++)
    if (entry->flags & compressions[i].flag) return &compressions[i];
  return NULL;
}

// `room` is how much more code there may be.
static char *text_of(const Entry *entry, uint64_t *room, char **problem) {
  const Compression *compression = compression_of(entry);
  uint64_t size = compression ? entry->plain_bytes : entry->payload_bytes;
  if (size > *room) {
    *problem = format_string("the program has " TOO_MUCH_CODE);
    return NULL;
  }
  *room -= size;
  if (compression) return decompress(entry, compression, problem);
  return memcpy(allocate_zeroed(size + 1, 1), payload_of(entry), size);
}

EmbeddedPtx extract_ptx(FatBinaries binaries, unsigned sm) {
  EmbeddedPtx ptx = {0};
  uint64_t room = MAX_CODE_BYTES;
  char **units = allocate_zeroed(binaries.count, sizeof *units);
  for (size_t i = 0; i < binaries.count && !ptx.problem; i++) {
    const Entry *entry = best_ptx(binaries.items[i], sm);
    if (!entry) {
      ptx.problem = explain_missing_ptx(binaries.items[i], sm);
      break;
    }
    units[i] = text_of(entry, &room, &ptx.problem);
    if (suffix_of(entry)) ptx.suffix = suffix_of(entry);
  }
  if (!ptx.problem) ptx.text = link_ptx((const char *const *)units, binaries.count);
  for (size_t i = 0; i < binaries.count; i++) free(units[i]);
  free(units);
  return ptx;
}
