#include "suite/worker/escape.h"

#include "support/support.h"

#include <stdbool.h>
#include <stdint.h>

// The well-formed sequences of the Unicode standard, by their first two bytes.
static const struct {
  uint8_t first_low, first_high, second_low, second_high;
  size_t length;
} sequences[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3}, {0xed, 0xed, 0x80, 0x9f, 3},
    {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4}, {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

// 0 where no character starts.
static size_t character_length(const uint8_t *at) {
  if (*at < 0x80) return 1;
  for (size_t i = 0; i < COUNT_OF(sequences); i++) {
    if (at[0] < sequences[i].first_low || at[0] > sequences[i].first_high) continue;
    if (at[1] < sequences[i].second_low || at[1] > sequences[i].second_high) return 0;
    size_t length = 2;
    while (length < sequences[i].length && (at[length] & 0xc0) == 0x80) length++;
    return length == sequences[i].length ? length : 0;
  }
  return 0;
}

static bool is_control(const uint8_t *at) {
  return (*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
}

void write_json_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    size_t length = character_length(at);
    if (!length)
      fprintf(out, "\\\\x%02x", *at++);
    else if (*at < ' ' || *at == '"' || *at == '\\')
      fprintf(out, "\\u%04x", *at++);
    else
      while (length--) fputc(*at++, out);
  }
  fputc('"', out);
}

void write_printable(FILE *out, const char *text) {
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    size_t length = character_length(at);
    if (!length || is_control(at))
      fprintf(out, "\\x%02x", *at++);
    else
      while (length--) fputc(*at++, out);
  }
}
