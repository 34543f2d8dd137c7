// ldmatrix, stmatrix and movmatrix in inline PTX. Each lane names a line of a shared tile, in a shuffled order.
#include "mma/inline_ptx.cuh"

#include "mma/move.def"

typedef Registers<u32, 4> Line;

#define ADDRESS_generic(pointer) "l"(pointer)
#define ADDRESS_shared(pointer) "r"((u32)__cvta_generic_to_shared(pointer))
#define ADDRESS_cta(pointer) "l"(__cvta_generic_to_shared(pointer))

#define LDMATRIX_KERNEL(shape, matrices, order, format, count, feature, space) \
  KERNEL(MOVE_NAME(ldmatrix, shape, matrices, order, format, space), \
         (const u8 *line_of, const Line *lines, Registers<u32, count> *fragments), \
         __shared__ Line tile[MOVE_THREADS]; \
         tile[threadIdx.x] = lines[threadIdx.x]; \
         __syncthreads(); \
         asm volatile(MOVE_TEXT(ldmatrix, shape, matrices, order, format, space) " " VECTOR(count, NUMBERS) \
                      ", [" OPERAND(AFTER(count, NUMBERS)) "];" \
                      : BIND(count, "=r", fragments[threadIdx.x].at) \
                      : ADDRESS_##space(&tile[line_of[threadIdx.x]]) \
                      : "memory"))

// With fewer than four matrices, the lines that no lane stores to must keep what they held.
#define STMATRIX_KERNEL(shape, matrices, order, format, count, feature, space) \
  KERNEL(MOVE_NAME(stmatrix, shape, matrices, order, format, space), \
         (const u8 *line_of, Line *lines, const Registers<u32, count> *fragments), \
         __shared__ Line tile[MOVE_THREADS]; \
         if (matrices < 4) { \
           tile[threadIdx.x] = lines[threadIdx.x]; \
           __syncthreads(); \
         } \
         asm volatile(MOVE_TEXT(stmatrix, shape, matrices, order, format, space) " [%0], " \
                      VECTOR(count, AFTER(1, NUMBERS)) ";" \
                      : \
                      : ADDRESS_##space(&tile[line_of[threadIdx.x]]), BIND(count, "r", fragments[threadIdx.x].at) \
                      : "memory"); \
         __syncthreads(); \
         lines[threadIdx.x] = tile[threadIdx.x])

LDMATRIX_FORMS(LDMATRIX_KERNEL)
STMATRIX_FORMS(STMATRIX_KERNEL)

KERNEL(movmatrix, (const u32 *matrix, u32 *transposed),
       asm volatile(MOVMATRIX_TEXT " %0, %1;" : "=r"(transposed[threadIdx.x]) : "r"(matrix[threadIdx.x])))
