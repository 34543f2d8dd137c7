// What the host compiler lays out, the device must read: in memory, and as a kernel's parameters.
//
// BUILD-MODE: once-per-toolchain
// ADDITIONAL_SOURCES: Inputs/layouts.cpp
#include "../Inputs/support.cuh"
#include "Inputs/layouts.h"

__device__ void show(const Layouts &all) {
  printf("%c %g %d, ", all.padded.first, all.padded.middle, all.padded.last);
  printf("%u %d %llu, ", (unsigned)all.bits.low, (int)all.bits.middle, (unsigned long long)all.bits.high);
  printf("%c, %c %d, ", all.aligned.value, all.packed.first, all.packed.second);
  printf("%d %c %c, ", all.derived.wide, all.derived.narrow, all.derived.in_tail);
  printf("%x %d, %d bytes\n", (unsigned)all.wide_character, all.flag, (int)sizeof all);
}

__global__ void from_memory(const Layouts *all) { show(*all); }
__global__ void by_value(char, Layouts all) { show(all); }

__global__ void scalars(signed char a, double b, unsigned short c, Empty, long d, bool e, float4 f, __int128 g) {
  printf("%d %g %u %ld %d %g %lld %lld\n", a, b, c, d, e, f.w, (long long)(g >> 64), (long long)g);
}

int main() {
  Layouts *shared = managed<Layouts>(), own{};
  fill(shared);
  fill(&own);
  from_memory<<<1, 1>>>(shared);
  by_value<<<1, 1>>>('x', own);
  scalars<<<1, 1>>>(-1, 2.5, 65535, Empty(), -(1L << 40), true, make_float4(1, 2, 3, 4), (__int128)6 << 64 | 7);
  return finish();
}
