// What a program's constructors register: its fat binaries, and the kernels and variables in each. The PTX of one is
// loaded only when something in it is used.
#include "executor/cudart/fatbin.h"
#include "executor/cudart/runtime.h"

#include <stdlib.h>

typedef struct {
  uint32_t magic, version;
  const FatBinary *binary;
  const FatBinary *const *parts; // what was linked into `binary`, up to a NULL
} FatBinaryWrapper;

enum { WRAPPER_OF_LINKED_CODE = 2 };

typedef struct Image {
  FatBinaries binaries;
  VECTOR(Registered *) entries;
  PtxModule *module;
  unsigned ptx_sm;
  struct Image *next;
} Image;

static Image *images;
static Arena arena;
static Map by_host_address;

static Registered **slot_of(const void *host_address) {
  return (Registered **)map_slot(&by_host_address, &arena, &host_address, sizeof host_address);
}

Registered *find_registered(const void *host_address) {
  return map_find(&by_host_address, &host_address, sizeof host_address);
}

unsigned newest_registered_architecture(void) {
  unsigned newest = 0;
  for (const Image *image = images; image; image = image->next)
    for (size_t i = 0; i < image->binaries.count; i++) {
      unsigned sm = newest_ptx_architecture(image->binaries.items[i]);
      if (sm > newest) newest = sm;
    }
  return newest;
}

static void load(Image *image) {
  if (image->module) return;
  EmbeddedPtx ptx = extract_ptx(image->binaries, architecture()->sm);
  if (ptx.problem) cannot_run("%s", ptx.problem);
  image->module = parse_module(ptx.text, NULL, &executor()->memory);
  free(ptx.text);
  if (!image->module) cannot_run("the program's device code is not PTX with .address_size 64");
  image->ptx_sm = image->module->target.sm;
  image->module->target = (Target){architecture()->sm, ptx.suffix};
  for (size_t i = 0; i < image->entries.count; i++) {
    Registered *entry = image->entries.items[i];
    const Symbol *managed = entry->managed_pointer ? symbol_of(entry) : NULL;
    if (!managed) continue;
    *entry->managed_pointer = host_bytes(variable_address(image->module, managed));
    *slot_of(*entry->managed_pointer) = entry; // to the host, that is the symbol's address
    mark_managed(*entry->managed_pointer);
  }
}

static void unload(Image *image) {
  if (image->module) free_module(image->module);
  image->module = NULL;
  // From CUDA 13, a kernel's settings outlive a reset.
  for (size_t i = 0; i < image->entries.count && runtime_major_version < 13; i++)
    image->entries.items[i]->settings = (KernelSettings){0};
}

void unload_modules(void) {
  for (Image *image = images; image; image = image->next) unload(image);
}

PtxModule *module_of(const Registered *entry) {
  load(entry->image);
  return entry->image->module;
}

unsigned ptx_architecture_of(const Registered *entry) {
  load(entry->image);
  return entry->image->ptx_sm;
}

Symbol *symbol_of(const Registered *entry) {
  const PtxModule *module = module_of(entry);
  Symbol *symbol = find_symbol(module, entry->name);
  if (!symbol && module->error) cannot_run("cannot read the PTX that declares %s: %s", entry->name, module->error);
  return symbol;
}

EXPORT Image *__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  LOCK_RUNTIME();
  if (!is_fat_binary(wrapper->binary)) cannot_run("the program's device code is in an unknown format");
  Image *image = arena_allocate(&arena, sizeof *image);
  // Linking leaves only machine code, so the PTX comes from the parts.
  if (wrapper->version == WRAPPER_OF_LINKED_CODE)
    for (const FatBinary *const *part = wrapper->parts; *part; part++) PUSH(image->binaries, *part);
  else
    PUSH(image->binaries, wrapper->binary);
  image->next = images;
  return images = image;
}

EXPORT void __cudaRegisterFatBinaryEnd(Image *image) { (void)image; }

// The module stays, since the destructors of static objects may yet use its variables. As on a GPU, what a kernel
// printed is lost if the program never waited for it.
EXPORT void __cudaUnregisterFatBinary(Image *image) {
  LOCK_RUNTIME();
  for (size_t i = 0; i < image->entries.count; i++) {
    Registered *entry = image->entries.items[i];
    if (find_registered(entry->host_address) == entry) *slot_of(entry->host_address) = NULL;
  }
  image->binaries.count = 0; // a shared library is about to be unmapped
}

static Registered *add_entry(Image *image, const void *host_address, const char *name) {
  LOCK_RUNTIME();
  Registered *entry = arena_allocate(&arena, sizeof *entry);
  *entry = (Registered){.host_address = host_address, .name = name, .image = image};
  PUSH(image->entries, entry);
  if (!*slot_of(host_address)) *slot_of(host_address) = entry; // each file registers the templates that it uses
  return entry;
}

// These three take more arguments, which say nothing that the PTX does not.
EXPORT void __cudaRegisterFunction(Image *image, const void *stub, const char *unused, const char *name) {
  (void)unused;
  add_entry(image, stub, name);
}

EXPORT void __cudaRegisterVar(Image *image, const void *shadow, const char *unused, const char *name) {
  (void)unused;
  add_entry(image, shadow, name);
}

EXPORT void __cudaRegisterManagedVar(Image *image, void **pointer, const char *unused, const char *name) {
  (void)unused;
  add_entry(image, pointer, name)->managed_pointer = pointer;
}

// Called before the host first touches a managed variable.
EXPORT char __cudaInitModule(Image *image) {
  LOCK_RUNTIME();
  load(image);
  return 1;
}
