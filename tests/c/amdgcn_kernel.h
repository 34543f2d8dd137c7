// Runs a few lines of AMD assembly as a kernel. A body starts with the thread's index in v0, four times that in v1,
// and the output's address in s[2:3]. It leaves its word in v2.
#pragma once

#include "executor/executor.h"
#include "tests/c/check.h"

#include <stdlib.h>

enum { THREADS = 128 };

static const char frame[] =
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
    ".set k.vectors, 256\n.set k.accumulators, 256\n" // a body may set them anew
    "k:\n s_load_dwordx2 s[2:3], s[0:1], 0\n v_lshlrev_b32 v1, 2, v0\n s_waitcnt lgkmcnt(0)\n"
    "%s\n global_store_dword v1, v2, s[2:3]\n s_endpgm\n"
    ".section .rodata\n"
    "table:\n .long 7\n .ascii \"a;\\001\\n\"\n"
    ".amdhsa_kernel k\n .amdhsa_kernarg_size 8\n .amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
    " .amdhsa_group_segment_fixed_size 512\n .amdhsa_float_denorm_mode_32 3\n"
    " .amdhsa_private_segment_fixed_size k.stack\n .amdhsa_enable_private_segment (k.stack>0)&1\n"
    " .amdhsa_next_free_vgpr totalnumvgprs(k.accumulators, k.vectors)\n .amdhsa_accum_offset k.vectors\n"
    ".end_amdhsa_kernel\n.set k.stack, 4+max(8, 12)\n"
    ".amdgpu_metadata\n  - .args:\n      - .offset: 0\n        .size: 8\n"
    "    .max_flat_workgroup_size: 1024\n    .name: k\n.end_amdgpu_metadata\n";

typedef struct {
  ExecStatus status;
  char error[sizeof((Executor){0}).error];
  size_t reachable; // instructions
} Ending;

static inline void count_instruction(void *count, const char *mnemonic, bool executed) {
  (void)mnemonic, (void)executed;
  ++*(size_t *)count;
}

// `words` is the output, before and after.
static inline Ending run_on(const char *arch, const char *body, void *words, size_t size) {
  char *text = format_string(frame, body);
  Executor *executor = open_amdgcn_executor();
  Module *module = NULL;
  DeviceAddress output = 0;
  executor->ops->allocate(executor, size, &output);
  executor->ops->copy_in(executor, output, words, size);
  executor->ops->load(executor, &(Code){.arch = arch, .assembly = text}, &module);
  Launch launch = {"k", {1, 1, 1}, {THREADS, 1, 1}, {0}, 0, &(Argument){&output, sizeof output}, 1};
  Ending ending = {.status = executor->ops->launch(executor, module, &launch)};
  memcpy(ending.error, executor->error, sizeof ending.error);
  executor->ops->visit_instructions(executor, module, "k", count_instruction, &ending.reachable);
  executor->ops->copy_out(executor, words, output, size);
  executor->ops->unload(executor, module);
  executor->ops->close(executor);
  free(text);
  return ending;
}

static inline Ending run(const char *body, void *words, size_t size) { return run_on("gfx942", body, words, size); }

#define CHECK_GIVES(expected, body) CHECK_GIVES_ON("gfx942", expected, body)
#define CHECK_GIVES_ON(arch, expected, body) \
  do { \
    uint32_t words[THREADS] = {0}, t = 0; \
    Ending ending = run_on(arch, body, words, sizeof words); \
    CHECK_WITH(ending.status == EXEC_OK, "%s", ending.error); \
    while (t < THREADS && words[t] == (uint32_t)(expected)) t++; \
    CHECK_WITH(t == THREADS, "word %u is %#x", t, words[t % THREADS]); \
  } while (0)

#define CHECK_STOPS(expected, message, body) \
  do { \
    Ending ending = run(body, (uint32_t[THREADS]){0}, THREADS * sizeof(uint32_t)); \
    CHECK_EQUAL(ending.status, expected); \
    CHECK_CONTAINS(ending.error, message); \
  } while (0)
