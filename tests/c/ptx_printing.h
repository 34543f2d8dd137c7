// Has one thread call vprintf or __assertfail as a whole program's would, on memory that the caller gives.
#pragma once

#include "executor/ptx/core/core.h"
#include "executor/ptx/core/printf.h"

#include <stdlib.h>

// An argument word with this high half becomes the address of the byte of the text that its low half counts to.
#define IN_TEXT (UINT64_C(0x54585554) << 32)

typedef struct {
  ExecStatus status;
  char error[sizeof((Executor){0}).error];
  char *text; // to be freed
  size_t size;
} Printed;

static FILE *printing_to;

static inline uint64_t call_vprintf(Warp *warp, int lane, const uint64_t *parameters) {
  return print_formatted(printing_to, warp, lane, parameters);
}

static inline uint64_t call_assertfail(Warp *warp, int lane, const uint64_t *parameters) {
  print_failed_assertion(printing_to, warp, lane, parameters);
  return 0;
}

static inline DeviceAddress copy_to_device(Executor *executor, const void *bytes, size_t size) {
  DeviceAddress address = 0;
  executor->ops->allocate(executor, size, &address);
  executor->ops->copy_in(executor, address, bytes, size);
  return address;
}

// The kernel `print` takes the text as its format. The kernel `fail` takes the first four words as its parameters.
static inline Printed run_printing(const char *kernel, const void *text, size_t text_size, const uint64_t *words,
                                   size_t word_count) {
  static const char code[] =
      ".address_size 64 .extern .func vprintf(); .extern .func __assertfail();"
      ".entry print(.param .u64 text, .param .u64 words) { .reg .b64 t, w;"
      "  ld.param.u64 t, [text]; ld.param.u64 w, [words]; call vprintf, (t, w); }"
      ".entry fail(.param .u64 text, .param .u64 words) { .reg .b64 w, p<4>; ld.param.u64 w, [words];"
      "  ld.v2.u64 {p0, p1}, [w]; ld.v2.u64 {p2, p3}, [w+16]; call __assertfail, (p0, p1, p2, p3, 1); }";
  static const Builtin calls[] = {{"vprintf", 2, call_vprintf}, {"__assertfail", 5, call_assertfail}, {0}};
  Executor *executor = open_ptx_executor();
  ((PtxExecutor *)executor)->own_builtins = calls;
  DeviceAddress text_address = copy_to_device(executor, text, text_size);
  DeviceAddress words_address = copy_to_device(executor, words, word_count * sizeof *words);
  uint64_t *placed = (uint64_t *)host_bytes(words_address);
  for (size_t i = 0; i < word_count; i++)
    if (placed[i] >> 32 == IN_TEXT >> 32) placed[i] += text_address - IN_TEXT;

  Printed printed = {0};
  printing_to = open_memstream(&printed.text, &printed.size);
  Module *module = NULL;
  executor->ops->load(executor, &(Code){.arch = "sm_80", .assembly = code}, &module);
  Argument arguments[] = {{&text_address, sizeof text_address}, {&words_address, sizeof words_address}};
  Launch launch = {kernel, {1, 1, 1}, {1, 1, 1}, .arguments = arguments, .argument_count = COUNT_OF(arguments)};
  printed.status = executor->ops->launch(executor, module, &launch);
  memcpy(printed.error, executor->error, sizeof printed.error);
  fclose(printing_to);
  executor->ops->unload(executor, module);
  executor->ops->close(executor);
  return printed;
}
