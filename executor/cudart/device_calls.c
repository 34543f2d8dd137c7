// printf and assert in device code, as the driver provides them: they print, where the executor's own only count.
#include "executor/cudart/runtime.h"
#include "executor/ptx/core/core.h"

#include <ctype.h>
#include <stdlib.h>

// The arguments of a printf, packed in memory with each aligned to its size.
typedef struct {
  Warp *warp;
  int lane;
  uint64_t next;
  unsigned taken;
} Arguments;

// Checks every byte. The result lasts until the next call that names the same buffer.
typedef VECTOR(char) Buffer;
static const char *read_string(Warp *warp, int lane, uint64_t address, Buffer *buffer) {
  static const Access one_byte = {.space = SPACE_GENERIC, .size = 1};
  buffer->count = 0;
  do PUSH(*buffer, (char)*access_lane(warp, &one_byte, lane, address++));
  while (buffer->items[buffer->count - 1]);
  return buffer->items;
}

static uint64_t take_argument(Arguments *arguments, uint32_t size) {
  uint64_t address = align_up(arguments->next, size), value = 0;
  Access access = {.space = SPACE_GENERIC, .size = size};
  memcpy(&value, access_lane(arguments->warp, &access, arguments->lane, address), size);
  arguments->next = address + size;
  arguments->taken++;
  return value;
}

static void check_room(Warp *warp, FILE *out, uint64_t more) {
  if (more > MAX_PRINTED_BYTES || ftell(out) + more > MAX_PRINTED_BYTES)
    warp_unresolved(warp, "kernels print more than %d MiB before the program waits for them" OUR_LIMIT,
                    MEBIBYTES(MAX_PRINTED_BYTES));
}

// A conversion, rewritten for the host's printf.
typedef struct {
  char text[64];
  size_t length;
} Conversion;

static void append(Conversion *conversion, const char *text, size_t length) {
  if (conversion->length + length >= sizeof conversion->text) return;
  memcpy(conversion->text + conversion->length, text, length);
  conversion->length += length;
}

// Copies the flags, width and precision, with each * replaced by its argument. Returns what follows them.
static const char *read_layout(const char *at, Arguments *arguments, Conversion *conversion) {
  for (; *at && strchr("#0- +123456789.*", *at); at++) {
    char number[16];
    if (*at == '*')
      append(conversion, number, snprintf(number, sizeof number, "%d", (int)take_argument(arguments, 4)));
    else
      append(conversion, at, 1);
  }
  return at;
}

// Its width or its precision, whichever is greater.
static uint64_t widest_field(const Conversion *conversion) {
  uint64_t widest = 0;
  for (const char *at = conversion->text; *at; at++) {
    uint64_t number = isdigit((unsigned char)*at) ? strtoull(at, NULL, 10) : 0;
    if (number > widest) widest = number;
  }
  return widest;
}

static void print_argument(FILE *out, const char *format, char kind, bool wide, Arguments *arguments) {
  static Buffer string;
  if (kind == 's') {
    uint64_t address = take_argument(arguments, 8);
    fprintf(out, format, address ? read_string(arguments->warp, arguments->lane, address, &string) : "(null)");
  } else if (kind == 'p') {
    fprintf(out, format, (void *)host_bytes(take_argument(arguments, 8)));
  } else if (strchr("aAeEfFgG", kind)) {
    union {
      uint64_t bits;
      double value;
    } number = {take_argument(arguments, 8)};
    fprintf(out, format, number.value);
  } else if (wide) {
    fprintf(out, format, (long long)take_argument(arguments, 8));
  } else {
    fprintf(out, format, (int)take_argument(arguments, 4));
  }
}

// `start` is at a percent sign. Returns what follows the conversion.
static const char *print_conversion(FILE *out, const char *start, Arguments *arguments) {
  Conversion conversion = {"%", 1};
  const char *size = read_layout(start + 1, arguments, &conversion), *kind = size + strspn(size, "hljzt");
  if (!*kind || !strchr("cdiouxXpaAeEfFgGs", *kind)) {
    fputc('%', out);
    return *kind == '%' ? kind + 1 : start + 1;
  }
  bool is_integer = strchr("diouxX", *kind), wide = is_integer && size != kind && *size != 'h';
  if (is_integer) append(&conversion, wide ? "ll" : size, wide ? 2 : strspn(size, "h"));
  append(&conversion, kind, 1);
  check_room(arguments->warp, out, widest_field(&conversion));
  print_argument(out, conversion.text, *kind, wide, arguments);
  return kind + 1;
}

// The result is the number of arguments, or -1 if there is no format.
static uint64_t call_vprintf(Warp *warp, int lane, const uint64_t *parameters) {
  static Buffer format;
  if (!parameters[0]) return UINT64_MAX;
  FILE *out = held_output(stdout);
  Arguments arguments = {warp, lane, parameters[1], 0};
  for (const char *at = read_string(warp, lane, parameters[0], &format); *at;) {
    if (*at == '%')
      at = print_conversion(out, at, &arguments);
    else
      fputc(*at++, out);
  }
  check_room(warp, out, 0);
  return arguments.taken;
}

// Each lane that fails prints its line, and the last one ends the kernel.
static uint64_t call_assertfail(Warp *warp, int lane, const uint64_t *parameters) {
  static Buffer condition, file, function;
  Dim3 block = warp->block->index, thread = unflatten(warp->index * WARP_SIZE + lane, machine_of(warp)->block);
  fprintf(held_output(stderr), "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
          read_string(warp, lane, parameters[1], &file), (unsigned)parameters[2],
          read_string(warp, lane, parameters[3], &function), block.x, block.y, block.z, thread.x, thread.y, thread.z,
          read_string(warp, lane, parameters[0], &condition));
  if (warp->active >> lane == 1) warp_fault(warp, lane, "assertion failed");
  return 0;
}

void install_device_calls(PtxExecutor *cpu) {
  static const Builtin calls[] = {{"vprintf", 2, call_vprintf}, {"__assertfail", 5, call_assertfail}, {0}};
  cpu->own_builtins = calls;
}
