// The libFuzzer target for device code's printf and assert. An input is the words of the arguments, then the text.
#include "tests/c/ptx_printing.h"

enum { WORDS = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  uint64_t words[WORDS];
  if (size < sizeof words) return 0;
  memcpy(words, input, sizeof words);
  const char *kernel = words[WORDS - 1] % 8 == 1 ? "fail" : "print";
  Printed printed = run_printing(kernel, input + sizeof words, size - sizeof words, words, WORDS);
  if (printed.status == EXEC_OK && printed.size > MAX_PRINTED_BYTES) abort();
  free(printed.text);
  return 0;
}
