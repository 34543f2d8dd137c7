// References for the integer operations that C has no operator for. They go bit by bit, as the manuals' own
// descriptions do.
#pragma once

#include "suite/reference/number.h"

// The names of kernels/warpcheck.cuh.
typedef int8_t s8;
typedef uint8_t u8;
typedef int16_t s16;
typedef uint16_t u16;
typedef int32_t s32;
typedef uint32_t u32;
typedef int64_t s64;
typedef uint64_t u64;
typedef __int128 s128;
typedef unsigned __int128 u128;

// The low `width` bits, extended.
s128 wrapped(unsigned width, bool is_signed, u128 value);
// The nearest value that the integer type holds.
s128 saturated(Type, s128 value);
s128 clamped(s128 value, s128 lowest, s128 highest);
s128 distance(s128 a, s128 b);

int count_ones(u64 value);
int highest_one(u64 value); // -1 if there is none
int lowest_one(u64 value);  // the same
u64 reversed(unsigned width, u64 value);
// PTX's fns: the position of the |offset|th one from `base`, upwards or downwards, or -1.
int nth_one(u32 mask, int base, s32 offset);

// PTX's bfe and bfi.
u64 extracted_field(Type, u64 value, u32 position, u32 length);
u64 inserted_field(u64 field, u64 into, u32 position, u32 length);

// Byte i of the result is the byte of b:a that nibble i of `selectors` names, or its sign if the nibble is 8 or more.
u32 permuted(u32 a, u32 b, u32 selectors);
// PTX's prmt with a mode, such as "f4e".
u32 permuted_by_mode(const char *mode, u32 a, u32 b, u32 selector);

// Part `index` of a word, as the type of the parts.
s64 word_part(Type, u32 word, unsigned index);
// Over the parts of a: the sum of their products with, or their distances from, those of b.
s64 dot_product(Type a_parts, u32 a, Type b_parts, u32 b);
s64 sum_of_distances(Type parts, u32 a, u32 b);
