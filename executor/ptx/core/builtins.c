// The functions that PTX declares but the driver defines: assertion failure, printf, and the device heap.
#include "executor/ptx/async/async.h"
#include "executor/ptx/core/core.h"

enum { LONGEST_STRING = 200 };

// Reads as much of a string as fits, with every byte checked.
static void read_string(Warp *warp, int lane, uint64_t address, char text[LONGEST_STRING + 1]) {
  static const Access one_byte = {.space = SPACE_GENERIC, .size = 1};
  size_t length = 0;
  for (; length < LONGEST_STRING; length++) {
    text[length] = *access_lane(warp, &one_byte, lane, address + length);
    if (!text[length]) break;
  }
  text[length] = '\0';
}

static uint64_t call_assertfail(Warp *warp, int lane, const uint64_t *arguments) {
  char message[LONGEST_STRING + 1], file[LONGEST_STRING + 1];
  read_string(warp, lane, arguments[0], message);
  read_string(warp, lane, arguments[1], file);
  warp_fault(warp, lane, "assertion failed at %s:%u: %s", file, (unsigned)arguments[2], message);
}

// Nothing is printed. As on a GPU, the result is the number of arguments, or -1 if there is no format.
static uint64_t call_vprintf(Warp *warp, int lane, const uint64_t *arguments) {
  static const Access one_byte = {.space = SPACE_GENERIC, .size = 1};
  if (!arguments[0]) return UINT64_MAX;
  uint64_t count = 0;
  bool after_percent = false;
  for (uint64_t at = arguments[0], c; (c = *access_lane(warp, &one_byte, lane, at)); at++) {
    count += after_percent && c != '%';
    after_percent = !after_percent && c == '%';
  }
  return count;
}

static void **heap_entry(PtxExecutor *executor, DeviceAddress address) {
  return map_slot(&executor->heap, &executor->arena, &address, sizeof address);
}

static uint64_t call_malloc(Warp *warp, int lane, const uint64_t *arguments) {
  (void)lane;
  PtxExecutor *executor = machine_of(warp)->executor;
  if (arguments[0] >= executor->heap_limit) return 0;
  size_t charged = align_up(arguments[0] + 1, 16);
  if (charged > executor->heap_limit - executor->heap_bytes) return 0;
  DeviceAddress address = allocate_region(&executor->memory, arguments[0], 0);
  if (!address) return 0;
  executor->heap_bytes += charged;
  *heap_entry(executor, address) = (void *)charged;
  return address;
}

static void check_no_copy_in_flight(Warp *warp, int lane, DeviceAddress address) {
  const Machine *machine = machine_of(warp);
  const Region *region = find_region(&machine->executor->memory, address, 0);
  for (size_t i = 0; region && i < machine->resident.count; i++)
    if (is_used_by_operation(machine->resident.items[i], region))
      warp_fault(warp, lane, "free of memory that an asynchronous copy still uses");
}

static uint64_t call_free(Warp *warp, int lane, const uint64_t *arguments) {
  if (!arguments[0]) return 0;
  PtxExecutor *executor = machine_of(warp)->executor;
  void **entry = heap_entry(executor, arguments[0]);
  if (!*entry) warp_fault(warp, lane, "free of an address that malloc did not return, or that is already free");
  check_no_copy_in_flight(warp, lane, arguments[0]);
  executor->heap_bytes -= (size_t)*entry;
  *entry = NULL;
  remove_region(&executor->memory, arguments[0]);
  return 0;
}

const Builtin *find_builtin(const PtxExecutor *executor, Text name) {
  for (const Builtin *own = executor->own_builtins; own && own->name; own++)
    if (text_is(name, own->name)) return own;
  static const Builtin builtins[] = {{"__assertfail", 5, call_assertfail},
                                     {"vprintf", 2, call_vprintf},
                                     {"malloc", 1, call_malloc},
                                     {"free", 1, call_free}};
  for (size_t i = 0; i < COUNT_OF(builtins); i++)
    if (text_is(name, builtins[i].name)) return &builtins[i];
  return NULL;
}
