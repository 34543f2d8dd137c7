// A GEMM of single bits in 8x8x128 steps, through nvcuda::wmma and through mma in inline PTX.
#include "mma/inline_ptx.cuh"
#include "wmma/gemm.cuh"

#include "b1/gemm.def"

// With mma the program lays out the fragments: a quad of lanes holds a row of A or C, or a column of B.
struct MmaFragments {
  enum : int { m = 8, n = 8, k = 128, bits = 1 };
  typedef u32 Output;
  typedef Registers<u32, 1> A, B;
  typedef Registers<u32, 2> C;

  static __device__ unsigned place(int quads_apart) { return threadIdx.x / 4 * quads_apart + threadIdx.x % 4; }
  static __device__ void load_a(A &a, const u8 *at, int stride) { a = ((const A *)at)[place(stride / 32)]; }
  static __device__ void load_b(B &b, const u8 *at, int stride) { load_a(b, at, stride); }
  static __device__ void load_c(C &c, const Output *at, int stride) { c = ((const C *)at)[place(stride / 2)]; }
  static __device__ void store(Output *at, const C &c, int stride) { ((C *)at)[place(stride / 2)] = c; }
};

#define STEP_wmma(modifier) API_STEP(8, 8, 128, b1, s32, modifier)
#define STEP_mma(modifier) \
  struct Step : MmaFragments { \
    static __device__ void multiply(C &c, const A &a, const B &b) { \
      MULTIPLY_ASM(MMA_TEXT("", 8, 128, row, col, "", s32, b1, b1, s32, modifier), s32, b1, s32, (2, 1, 1, 2), c.at, \
                   a.at, b.at, c.at, NO_TAIL, ()); \
    } \
  }

#define GEMM_KERNEL(instruction, modifier, rows, columns) \
  KERNEL(GEMM_NAME(instruction, modifier, rows, columns), (const u8 *a, const u8 *b, const void *c, void *d), \
         STEP_##instruction(modifier); \
         warp_tiled_gemm<Step, GEMM_N, GEMM_K, rows, columns>(a, b, c, d))

BIT_GEMMS(GEMM_KERNEL)
