// The libFuzzer target for the fat-binary reader, and for the linker that joins the PTX which it finds.
#include "executor/cudart/fatbin.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  FatBinaries binaries = find_fat_binaries((const char *)input, size);
  if (binaries.count) {
    EmbeddedPtx ptx = extract_ptx(binaries, newest_ptx_architecture(binaries.items[0]));
    if (!ptx.text == !ptx.problem) abort();
    free(ptx.text);
    free(ptx.problem);
  }
  free(binaries.items);
  return 0;
}
