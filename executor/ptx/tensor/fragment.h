// Fragments: how a matrix is spread over the registers of a warp. In every layout, each bit of a lane's number and
// of an element's number within the lane adds a fixed step to the element's index in the matrix.
#pragma once

#include "executor/common/soft.h"
#include "executor/ptx/decode.h"

enum { MAX_FRAGMENT_REGISTERS = 8, MAX_FRAGMENT_ELEMENTS = 32 };

typedef struct {
  unsigned row, column;
} Steps; // what one row, and one column, add to an index

typedef struct {
  uint16_t lane_offsets[WARP_SIZE], element_offsets[MAX_FRAGMENT_ELEMENTS];
  unsigned elements;  // in each lane
  unsigned bits;      // of each element; they are packed from the low bits of the first register up
  unsigned registers; // wmma's f16 fragments have more than the elements fill, and repeat them
  uint32_t label;     // see label_fragment(); 0 if it has none
} Fragment;

// `lanes` and `elements` name the step of each bit, lowest first: "c2 c4 r1 r2 r4" gives a lane's lowest bit the
// step of two columns.
void describe_fragment(Fragment *, unsigned bits, Steps, const char *lanes, const char *elements);

// The layout of nearly every fragment. A quad of lanes holds a row, and each lane `run` adjacent elements of it.
// Further elements lie 8 rows down, then further right, then 16 rows down.
typedef struct {
  unsigned rows, columns, run;
  bool right_first; // further right comes before 8 rows down
} Tiling;

// False if no fragment has that size.
bool tile_fragment(Fragment *, unsigned bits, Steps, Tiling);

static inline Steps transposed(Steps steps) { return (Steps){steps.column, steps.row}; }

static inline unsigned fragment_index(const Fragment *fragment, int lane, unsigned element) {
  return fragment->lane_offsets[lane] + fragment->element_offsets[element];
}

// A wmma fragment must be used with the qualifiers that it was made with, though on most GPUs a wrong one does no harm.
// So it is written with a label for them, in the unused upper halves of its 32-bit registers. A move keeps the label;
// memory and arithmetic lose it, and then nothing is checked. `qualifiers` is below 2^12.
void label_fragment(Fragment *, unsigned qualifiers);
void check_label(Warp *, const PtxOperand *registers, const Fragment *, char matrix);

// One element of every lane, zero-extended.
void read_element(const Warp *, const PtxOperand *registers, const Fragment *, unsigned element, Row bits);
void write_fragment(Warp *, const PtxOperand *registers, const Fragment *, Row elements[]);

// How the bits of an element stand for a number.
typedef struct {
  const SoftFormat *format; // NULL for an integer
  bool is_signed;
  unsigned shift; // of the number within the element
} Encoding;

Encoding encoding_of(PtxType);

void read_matrix(const Warp *, const PtxOperand *registers, const Fragment *, Encoding, double *matrix);
// The values must be exact in the encoding; integers wrap.
void write_matrix(Warp *, const PtxOperand *registers, const Fragment *, Encoding, const double *matrix);
