// A 128x128x512 XOR-popc GEMM through CUTLASS's warp-level operator. Each block is one warp. It copies its rows of A
// and columns of B into CUTLASS's swizzled layout in shared memory, and computes one tile of D.
#pragma once

#include <cutlass/gemm/warp/default_mma_tensor_op.h>

enum { GEMM_SIDE = 128, GEMM_DEPTH = 512, STEP_DEPTH = 128, STEPS = GEMM_DEPTH / STEP_DEPTH };

// A uint4 is one step's worth of one line: a row of A, or a column of B.
template <int lines> __device__ void stage_lines(uint4 *to, const uint4 *from) {
  auto layout = cutlass::layout::RowMajorTensorOpMultiplicandCrosswise<1, GEMM_DEPTH>::packed({lines, GEMM_DEPTH});
#pragma unroll 1
  for (int i = threadIdx.x; i < lines * STEPS; i += WAVE_SIZE)
    to[layout({i / STEPS, i % STEPS * STEP_DEPTH}) / STEP_DEPTH] = from[i];
}

template <int rows, int columns> __device__ void b1_warp_gemm(const uint4 *a, const uint4 *b, s32 *c, s32 *d) {
  using Bit = cutlass::uint1b_t;
  using LayoutA = cutlass::layout::RowMajorTensorOpMultiplicandCrosswise<1, GEMM_DEPTH>;
  using LayoutB = cutlass::layout::ColumnMajorTensorOpMultiplicandCrosswise<1, GEMM_DEPTH>;
  using LayoutC = cutlass::layout::RowMajor;
  using Mma =
      typename cutlass::gemm::warp::DefaultMmaTensorOp<cutlass::gemm::GemmShape<rows, columns, GEMM_DEPTH>,
                                                       cutlass::gemm::GemmShape<8, 8, STEP_DEPTH>, Bit, LayoutA, Bit,
                                                       LayoutB, s32, LayoutC, cutlass::arch::OpXorPopc>::Type;
  __shared__ __align__(128) uint4 a_tile[rows * STEPS], b_tile[columns * STEPS];
  stage_lines<rows>(a_tile, a + blockIdx.y * rows * STEPS);
  stage_lines<columns>(b_tile, b + blockIdx.x * columns * STEPS);
  __syncthreads();

  int lane = threadIdx.x, corner = blockIdx.y * rows * GEMM_SIDE + blockIdx.x * columns;
  typename Mma::IteratorA a_steps({(Bit *)a_tile, LayoutA::packed({rows, GEMM_DEPTH})}, lane);
  typename Mma::IteratorB b_steps({(Bit *)b_tile, LayoutB::packed({GEMM_DEPTH, columns})}, lane);
  typename Mma::FragmentC sums;
  typename Mma::IteratorC({c + corner, LayoutC(GEMM_SIDE)}, lane).load(sums);
#pragma unroll 1
  for (int step = 0; step < STEPS; step++, ++a_steps, ++b_steps) {
    typename Mma::FragmentA a_fragment;
    typename Mma::FragmentB b_fragment;
    a_steps.load(a_fragment);
    b_steps.load(b_fragment);
    Mma()(sums, a_fragment, b_fragment, sums);
  }
  typename Mma::IteratorC({d + corner, LayoutC(GEMM_SIDE)}, lane).store(sums);
}
