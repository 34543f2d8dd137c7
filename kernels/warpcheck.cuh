// Every kernel file includes this first: the KERNEL macro, and short names for the scalar types.
//
// Built by hand, a file holds all of its kernels. The runner instead defines WC_SELECTED, and WC_WITH_name as 1
// for each kernel that it wants. That leaves out what the feature table rules out, without asking the compiler,
// and finds the one kernel that breaks a file. So whatever may not compile everywhere belongs inside KERNEL(),
// or in a template that only its kernel instantiates.
#pragma once

#define WC_SECOND(first, second, ...) second
#define WC_SECOND_OF(...) WC_SECOND(__VA_ARGS__)
#define WC_KEEP(...) __VA_ARGS__
#define WC_DROP(...)
#define WC_PROBE_1 ~, WC_KEEP
#define WC_PROBE(flag) WC_SECOND_OF(WC_PROBE_##flag, WC_DROP, ~)
#define WC_IF(flag) WC_PROBE(flag)

// ONLY_FOR(name)(declarations) keeps what a single kernel needs at file scope, such as a device variable.
#ifdef WC_SELECTED
#define ONLY_FOR(name) WC_IF(WC_WITH_##name)
#else
#define ONLY_FOR(name) WC_KEEP
#endif

// KERNEL(name, (parameters), statements). The symbol is k_name, so that no name clashes with a library's.
#define KERNEL_WITH(attributes, name, parameters, ...) \
  ONLY_FOR(name)(extern "C" __global__ void attributes k_##name parameters { __VA_ARGS__; })
#define KERNEL(name, parameters, ...) KERNEL_WITH(, name, parameters, __VA_ARGS__)

// The names of suite/reference/number.h, so that one variant list serves a kernel file and its case table.
typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;
typedef int s32;
typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#include "portability.cuh"
