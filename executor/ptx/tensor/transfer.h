// Moves a fragment between registers and the lines of a matrix in memory, for wmma.load, wmma.store, ldmatrix and
// stmatrix. The fragment's indices count elements through the lines, one line after another.
#pragma once

#include "executor/ptx/access.h"
#include "executor/ptx/tensor/fragment.h"

// The largest matrix, and a word that distribute_matrix() may read past its end.
enum { MAX_TRANSFER_BYTES = (WARP_SIZE * MAX_FRAGMENT_REGISTERS + 1) * sizeof(uint64_t) };

typedef struct {
  Fragment fragment; // of whole bytes
  Access line;
  unsigned line_count;
} Transfer;

// Copies the lines at these addresses to or from `matrix`, as the transfer's access says. Lane i accesses line i.
void transfer_lines(Warp *, const Transfer *, const uint64_t *addresses, uint8_t *matrix);

void distribute_matrix(Warp *, const PtxOperand *registers, const Fragment *, const uint8_t *matrix);
void collect_matrix(const Warp *, const PtxOperand *registers, const Fragment *, uint8_t *matrix);
