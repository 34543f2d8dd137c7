// A kernel for suite/cases/program.h: thread t reads the words of `a`, and sets d[t].
#pragma once

#include "program.def"

#define PROGRAM(name, ...) KERNEL(name, (u32 *d, const u32 *a), const u32 t = threadIdx.x; (void)a; __VA_ARGS__)

// With libstdc++, __noinline__ is not usable on every compiler.
#define NOT_INLINED __device__ __attribute__((noinline))
