// Where the elements of wgmma's matrices lie: in registers, in shared memory, and in the sparsity metadata.
// A line is a row of A or a column of B, and `i` counts the stored elements along it.
#pragma once

#include "kernels/wgmma/types.def"
#include "suite/cases/case.h"
#include "suite/cases/matrix_product.h"

enum { CHUNK_BYTES = 16, ATOM_ROWS = 8, A_LINE_BYTES = 32, TILE_FIELDS = 4 };

// Indexes into the threads' fragments, laid end to end.
size_t place_accumulator(size_t n, size_t row, size_t column);
size_t place_in_registers(Type, size_t row, size_t i);

typedef struct {
  Swizzle swizzle;
  bool transposed;
  size_t leading_offset, stride_offset; // the descriptor's, in bytes
  size_t pattern_start;                 // of the swizzle, from the start of the image
  size_t start;                         // of the matrix, from there
} SharedLayout;

// The index in the image of shared memory.
size_t place_in_tile(const SharedLayout *, Type, size_t line, size_t i);
// Fills a Tile of kernels/wgmma/tile.cuh, from `fields[first]` on. Returns where the next image can start.
size_t describe_tile(Buffer *fields, size_t first, const SharedLayout *, size_t image_start, const Buffer *image);

// With `in_pairs`, only the two patterns that every type allows.
Buffer *add_metadata(Trial *, bool in_pairs);
// Which stored element stands in this column of a sparse A, or NOT_STORED.
size_t sparse_position(const Buffer *metadata, Type, unsigned selector, size_t row, size_t column);

#define MACHINE_f16 "HGMMA"
#define MACHINE_bf16 "HGMMA"
#define MACHINE_tf32 "HGMMA"
#define MACHINE_e4m3 "QGMMA"
#define MACHINE_e5m2 "QGMMA"
#define MACHINE_s8 "IGMMA"
#define MACHINE_u8 "IGMMA"
#define MACHINE_b1 "BGMMA"

// A variant's density and modifier, as whether it is sparse and whether it saturates.
#define IS_dense false
#define IS_sparse true
#define IS_plain false
#define IS_popc false
#define IS_satfinite true
