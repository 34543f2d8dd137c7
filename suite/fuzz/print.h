// Prints a generated kernel as CUDA or HIP source.
#pragma once

#include "suite/fuzz/tree.h"

#include <stdio.h>

extern const char *const passing_names[PASSING_COUNT];

// What each file starts with.
void print_prelude(FILE *, Target);
// The functions that a kernel's operations are. With `guarded`, a file may repeat them for each of its kernels.
void print_operations(FILE *, const Program *, bool guarded);
// The kernel, after the functions that it calls. Its parameters are the outputs by type, `in`, then the scalars, each
// only if it is used. Row i of `in` is the ith input that visit_nodes() meets.
void print_kernel(FILE *, const Program *, const char *symbol);
