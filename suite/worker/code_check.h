// Does a kernel hold the instructions that its case requires? A right answer from a scalar fallback is no PASS.
#pragma once

#include "executor/executor.h"

// `pattern` is one requirement of Case.instructions, alternatives included.
bool mnemonic_matches(const char *mnemonic, const char *pattern);

typedef enum { MUST_BE_REACHABLE, MUST_BE_EXECUTED } Presence;

bool has_kernel(Executor *cpu, Module *, const char *kernel);

// Both return the first requirement that is not met, to be freed, or NULL. `requirements` may be NULL.
char *missing_instruction(Executor *cpu, Module *, const char *kernel, const char *requirements, Presence);
// `disassembly` is the output of `cuobjdump -sass`.
char *missing_machine_instruction(const char *disassembly, const char *kernel, const char *requirements);
