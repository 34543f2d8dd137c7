// The operations of simt/, wmma/ and b1/, through CUTLASS. They share a file since its headers are slow to read.
// We never define CUTLASS's *_ENABLED macros: whether it turns its tensor paths on is the very thing under test.
#include "warpcheck.cuh"

#include "cutlass/arch.def"
#include "cutlass/b1_step.cuh"
#include "cutlass/warp_gemm.cuh"
#include "simt/multiply_add.cuh"

#include <cutlass/arch/wmma.h>

typedef cutlass::half_t f16;
typedef cutlass::int4b_t s4;
typedef cutlass::uint1b_t b1;
typedef cutlass::layout::RowMajor row;
typedef cutlass::layout::ColumnMajor col;

template <class T> using real_form = T;
template <class T> using complex_form = cutlass::complex<T>;

template <class A, class B, class C> __device__ void multiply_add(C &d, const A &a, const B &b, const C &c) {
  using cutlass::Array;
  cutlass::arch::Mma<cutlass::gemm::GemmShape<1, 1, 1>, 1, A, row, B, row, C, row, cutlass::arch::OpMultiplyAdd> mma;
  Array<A, 1> a_array;
  Array<B, 1> b_array;
  Array<C, 1> c_array, d_array;
  a_array[0] = a;
  b_array[0] = b;
  c_array[0] = c;
  d_array[0] = d;
  mma(d_array, a_array, b_array, &c == &d ? d_array : c_array);
  d = d_array[0];
}

MULTIPLY_ADDS(MULTIPLY_ADD_KERNELS)

#define B1_GEMM_KERNEL(rows, columns) \
  KERNEL(b1_gemm_128x128x512_warp_##rows##x##columns, (const uint4 *a, const uint4 *b, s32 *c, s32 *d), \
         b1_warp_gemm<rows, columns>(a, b, c, d))
CUTLASS_B1_GEMMS(B1_GEMM_KERNEL)

// Where CUTLASS turns WMMA off, arch::Wmma is not even declared. The kernels are then missing, and so DISABLED.
#ifdef CUTLASS_ARCH_WMMA_ENABLED

template <class Layout> __device__ unsigned stride(int rows, int columns) {
  return (unsigned)Layout::packed({rows, columns}).stride(0);
}

template <class Wmma> __device__ void wmma_step(const void *a, const void *b, const void *c, void *d) {
  using Shape = typename Wmma::Shape;
  using Factor = typename Wmma::FragmentA::storage_element_type;
  using Sum = typename Wmma::FragmentC::storage_element_type;
  namespace wmma = nvcuda::wmma;
  typename Wmma::FragmentA a_fragment;
  typename Wmma::FragmentB b_fragment;
  typename Wmma::FragmentC c_fragment, d_fragment;
  wmma::load_matrix_sync(a_fragment, (const Factor *)a, stride<typename Wmma::LayoutA>(Shape::kM, Shape::kK));
  wmma::load_matrix_sync(b_fragment, (const Factor *)b, stride<typename Wmma::LayoutB>(Shape::kK, Shape::kN));
  wmma::load_matrix_sync(c_fragment, (const Sum *)c, Shape::kN, wmma::mem_row_major);
  Wmma()(d_fragment, a_fragment, b_fragment, c_fragment);
  wmma::store_matrix_sync((Sum *)d, d_fragment, Shape::kN, wmma::mem_row_major);
}

#define WMMA_KERNEL(Factor, Sum, m, n, k, a_layout, b_layout, combine) \
  KERNEL(wmma_##Factor##_##Sum##_##m##x##n##x##k##_##a_layout##_##b_layout, \
         (const void *a, const void *b, const void *c, void *d), \
         wmma_step<cutlass::arch::Wmma<cutlass::gemm::GemmShape<m, n, k>, Factor, a_layout, Factor, b_layout, Sum, row, \
                                       cutlass::arch::Op##combine>>(a, b, c, d))
CUTLASS_WMMAS(WMMA_KERNEL)

#endif
