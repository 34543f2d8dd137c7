#include "executor/ptx/core/printf.h"

#include "executor/ptx/core/core.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

typedef struct {
  FILE *out;
  Warp *warp;
  int lane;
  uint64_t next_argument; // they are packed in memory, each aligned to its size
  unsigned arguments_taken;
} Printer;

typedef struct {
  char flags[sizeof "#0- +"];
  int width;
  int precision;    // negative if there is none
  const char *size; // of an integer, as the host's printf spells it
  char kind;
} Conversion;

static void check_room(const Printer *printer, uint64_t more) {
  if (ftell(printer->out) + more > MAX_PRINTED_BYTES)
    warp_unresolved(printer->warp, "kernels print more than %d MiB before the program waits for them" OUR_LIMIT,
                    MEBIBYTES(MAX_PRINTED_BYTES));
}

static uint64_t read_value(const Printer *printer, uint64_t address, uint32_t size) {
  uint64_t value = 0;
  Access access = {.space = SPACE_GENERIC, .size = size};
  memcpy(&value, access_lane(printer->warp, &access, printer->lane, address), size);
  return value;
}

static uint64_t take_argument(Printer *printer, uint32_t size) {
  uint64_t address = align_up(printer->next_argument, size);
  printer->next_argument = address + size;
  printer->arguments_taken++;
  return read_value(printer, address, size);
}

// Reads no more than `limit` bytes, unless that is negative. The result lasts until the next call that names the same
// buffer. Buffers are static, since a fault leaves no chance to free them.
typedef VECTOR(char) Buffer;
static const char *read_string(const Printer *printer, uint64_t address, int limit, Buffer *buffer) {
  buffer->count = 0;
  while (buffer->count != (size_t)limit) {
    char c = (char)read_value(printer, address++, 1);
    if (!c) break;
    PUSH(*buffer, c);
    if (buffer->count > MAX_PRINTED_BYTES) check_room(printer, buffer->count);
  }
  PUSH(*buffer, '\0');
  return buffer->items;
}

static bool is_one_of(char c, const char *choices) { return c && strchr(choices, c); }

// A width or a precision, which is 0 if there are no digits. It saturates.
static int read_amount(Printer *printer, const char **at) {
  if (**at == '*') {
    ++*at;
    int amount = (int)take_argument(printer, 4);
    return amount == INT_MIN ? -INT_MAX : amount;
  }
  int64_t amount = 0;
  for (; isdigit((unsigned char)**at); ++*at) {
    amount = amount * 10 + (**at - '0');
    if (amount > INT_MAX) amount = INT_MAX;
  }
  return (int)amount;
}

// `*at` starts after the percent sign, and ends on the letter that gives the kind.
static Conversion read_conversion(Printer *printer, const char **at) {
  Conversion conversion = {.precision = -1, .size = ""};
  for (; is_one_of(**at, "#0- +"); ++*at)
    if (!strchr(conversion.flags, **at)) conversion.flags[strlen(conversion.flags)] = **at;
  conversion.width = read_amount(printer, at);
  if (**at == '.') {
    ++*at;
    conversion.precision = read_amount(printer, at);
  }
  const char *size = *at;
  *at += strspn(size, "hljzt");
  conversion.kind = **at;
  if (size != *at && is_one_of(conversion.kind, "diouxX"))
    conversion.size = size[0] != 'h' ? "ll" : size[1] == 'h' ? "hh" : "h";
  return conversion;
}

static void print_argument(Printer *printer, const Conversion *conversion) {
  static Buffer string;
  char format[16], kind = conversion->kind;
  snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, conversion->size, kind);
#define PRINT(value) fprintf(printer->out, format, conversion->width, conversion->precision, value)
  if (kind == 's') {
    uint64_t address = take_argument(printer, 8);
    PRINT(address ? read_string(printer, address, conversion->precision, &string) : "(null)");
  } else if (kind == 'p') {
    PRINT((void *)host_bytes(take_argument(printer, 8)));
  } else if (is_one_of(kind, "aAeEfFgG")) {
    union {
      uint64_t bits;
      double value;
    } number = {take_argument(printer, 8)};
    PRINT(number.value);
  } else if (conversion->size[0] == 'l') {
    PRINT((long long)take_argument(printer, 8));
  } else {
    PRINT((int)take_argument(printer, 4));
  }
#undef PRINT
}

// `start` is at a percent sign. Returns what follows the conversion. An unknown one, such as %n, is plain text.
static const char *print_conversion(Printer *printer, const char *start) {
  const char *at = start + 1;
  Conversion conversion = read_conversion(printer, &at);
  if (!is_one_of(conversion.kind, "cdiouxXpaAeEfFgGs")) {
    fputc('%', printer->out);
    return conversion.kind == '%' ? at + 1 : start + 1;
  }
  check_room(printer, abs(conversion.width));
  if (conversion.precision > 0 && conversion.kind != 's') check_room(printer, conversion.precision);
  print_argument(printer, &conversion);
  return at + 1;
}

uint64_t print_formatted(FILE *out, Warp *warp, int lane, const uint64_t *parameters) {
  static Buffer format;
  if (!parameters[0]) return UINT64_MAX;
  Printer printer = {out, warp, lane, parameters[1], 0};
  for (const char *at = read_string(&printer, parameters[0], -1, &format); *at;) {
    if (*at == '%')
      at = print_conversion(&printer, at);
    else
      fputc(*at++, out);
  }
  check_room(&printer, 0);
  return printer.arguments_taken;
}

void print_failed_assertion(FILE *out, Warp *warp, int lane, const uint64_t *parameters) {
  static Buffer condition, file, function;
  Printer printer = {.out = out, .warp = warp, .lane = lane};
  Dim3 block = warp->block->index, thread = unflatten(warp->index * WARP_SIZE + lane, machine_of(warp)->block);
  fprintf(out, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
          read_string(&printer, parameters[1], -1, &file), (unsigned)parameters[2],
          read_string(&printer, parameters[3], -1, &function), block.x, block.y, block.z, thread.x, thread.y, thread.z,
          read_string(&printer, parameters[0], -1, &condition));
  check_room(&printer, 0);
}
