// One 8x8x128 XOR-popc step through cutlass::arch::Mma. Matrices this small lie in memory in the order of their
// fragments, so each lane takes its own words.
#pragma once

#include <cutlass/arch/mma.h>

template <class Bit = cutlass::uint1b_t> __device__ void b1_step(const u32 *a, const u32 *b, const s32 *c, s32 *d) {
  using cutlass::layout::ColumnMajor;
  using cutlass::layout::RowMajor;
  using Mma = cutlass::arch::Mma<cutlass::gemm::GemmShape<8, 8, 128>, 32, Bit, RowMajor, Bit, ColumnMajor, int,
                                 RowMajor, cutlass::arch::OpXorPopc>;
  typename Mma::FragmentA a_fragment;
  typename Mma::FragmentB b_fragment;
  typename Mma::FragmentC c_fragment, d_fragment;
  unsigned lane = threadIdx.x;
  *a_fragment.raw_data() = a[lane];
  *b_fragment.raw_data() = b[lane];
  for (unsigned i = 0; i < 2; i++) c_fragment[i] = c[2 * lane + i];
  Mma()(d_fragment, a_fragment, b_fragment, c_fragment);
  for (unsigned i = 0; i < 2; i++) d[2 * lane + i] = d_fragment[i];
}

KERNEL(b1_mma_8x8x128_xor, (const u32 *a, const u32 *b, const s32 *c, s32 *d), b1_step(a, b, c, d))
