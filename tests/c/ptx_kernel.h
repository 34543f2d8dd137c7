// Runs a few lines of PTX as a kernel. The lines can use registers %p, %h, %r and %rd 0 to 9, and these, which are
// set already: %t, the thread's index in its block; %out, the output's address; and %mine, that of word %t in it.
#pragma once

#include "executor/executor.h"
#include "tests/c/check.h"

#include <stdlib.h>

enum { OUTPUT_WORDS = 256 };

typedef struct {
  const char *declarations; // at file scope, on one line
  const char *attributes;
  const char *body;
  unsigned threads, blocks, cluster; // 32, 1 and none, unless set
  unsigned dynamic_shared_bytes;
} TestKernel;

typedef struct {
  ExecStatus status;
  char error[sizeof((Executor){0}).error];
  uint32_t words[OUTPUT_WORDS]; // zero at first
} TestRun;

static inline char *test_kernel_text(const TestKernel *kernel) {
  return format_string(".version 8.7\n.target sm_90a .address_size 64 %s\n"
                       ".visible .entry k(.param .u64 k_out) %s { .reg .pred %%p<10>; .reg .b16 %%h<10>; "
                       ".reg .b32 %%r<10>, %%t; .reg .b64 %%rd<10>, %%out, %%mine; ld.param.u64 %%out, [k_out]; "
                       "mov.u32 %%t, %%tid.x; mad.wide.u32 %%mine, %%t, 4, %%out;\n%s\n}\n",
                       kernel->declarations ? kernel->declarations : "", kernel->attributes ? kernel->attributes : "",
                       kernel->body);
}

static inline TestRun run_test_text(const char *text, const TestKernel *kernel) {
  TestRun run = {0};
  Executor *executor = open_ptx_executor();
  Module *module = NULL;
  DeviceAddress output = 0;
  executor->ops->allocate(executor, sizeof run.words, &output);
  executor->ops->copy_in(executor, output, run.words, sizeof run.words);
  Launch launch = {.kernel = "k",
                   .grid = {kernel->blocks ? kernel->blocks : 1, 1, 1},
                   .block = {kernel->threads ? kernel->threads : 32, 1, 1},
                   .cluster = kernel->cluster ? (Dim3){kernel->cluster, 1, 1} : (Dim3){0},
                   .dynamic_shared_bytes = kernel->dynamic_shared_bytes,
                   .arguments = &(Argument){&output, sizeof output},
                   .argument_count = 1};
  run.status = executor->ops->load(executor, &(Code){.arch = "sm_90a", .assembly = text}, &module);
  if (run.status == EXEC_OK) {
    run.status = executor->ops->launch(executor, module, &launch);
    executor->ops->unload(executor, module);
  }
  memcpy(run.error, executor->error, sizeof run.error);
  executor->ops->copy_out(executor, run.words, output, sizeof run.words);
  executor->ops->close(executor);
  return run;
}

static inline TestRun run_test_kernel(const TestKernel *kernel) {
  char *text = test_kernel_text(kernel);
  TestRun run = run_test_text(text, kernel);
  free(text);
  return run;
}

// The kernel must succeed, and leave `expected`, an expression in `t`, in each of the first `count` words.
#define CHECK_WORDS(count, expected, ...) \
  do { \
    TestRun run_ = run_test_kernel(&(TestKernel){__VA_ARGS__}); \
    CHECK_WITH(run_.status == EXEC_OK, "%s", run_.error); \
    uint32_t t = 0; \
    while (t < (count) && run_.words[t] == (uint32_t)(expected)) t++; \
    CHECK_WITH(t == (count), "word %u is %#x, not %#x", t, run_.words[t], (uint32_t)(expected)); \
  } while (0)

#define CHECK_ENDS(expected_status, message, ...) \
  do { \
    TestRun run_ = run_test_kernel(&(TestKernel){__VA_ARGS__}); \
    CHECK_EQUAL(run_.status, expected_status); \
    CHECK_CONTAINS(run_.error, message); \
  } while (0)
#define CHECK_FAULT(...) CHECK_ENDS(EXEC_FAULT, __VA_ARGS__)
#define CHECK_UNRESOLVED(...) CHECK_ENDS(EXEC_UNRESOLVED, __VA_ARGS__)

// Ends a body by storing %r0 in the thread's word.
#define STORE_R0 " st.global.u32 [%mine], %r0;"
