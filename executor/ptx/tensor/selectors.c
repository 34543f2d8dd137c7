// The operands of mma that follow c: sparsity metadata and block scales. Both belong to rows of A (or columns of B),
// and come from lanes that a selector picks within the quad that holds the row.
#include "executor/ptx/tensor/multiply.h"

#include <math.h>

enum { QUAD = 4, GROUP_ROWS = 8 };

// A row of A is cut into chunks of four units, of which two are stored, and a nibble names those two. A unit is
// 16 bits for the wider types, and a byte for the rest.
static unsigned unit_bits(const Multiply *multiply) { return multiply->a.fragment.bits >= 16 ? 16 : 8; }

static unsigned chunk_count(const Multiply *multiply) {
  return multiply->shape.k * multiply->a.fragment.bits / (4 * unit_bits(multiply));
}

// With 16-bit units a lane has four nibbles for each of the quad's two rows; otherwise it has eight for one row.
static unsigned read_nibble(Warp *warp, const Multiply *multiply, const uint64_t *metadata, unsigned row,
                            unsigned chunk) {
  unsigned share = unit_bits(multiply) == 16 ? 4 : 8, lower = row / GROUP_ROWS;
  unsigned position =
      (multiply->sparsity_selector * chunk_count(multiply) + chunk / share * share) * 2 + lower * share + chunk % share;
  if (position >= QUAD * 8) warp_fault(warp, ANY_LANE, "the sparsity selector is too large for this shape");
  int lane = (int)(row % GROUP_ROWS * QUAD + position / 8);
  unsigned nibble = metadata[lane] >> position % 8 * 4 & 0xf, first = nibble & 3, second = nibble >> 2;
  bool valid = multiply->a.type == PTX_TF32 ? nibble == 0x4 || nibble == 0xe
               : multiply->ordered_metadata ? first < second
                                            : first != second;
  if (!valid) warp_fault(warp, lane, "the sparsity metadata holds the undefined pattern %#x", nibble);
  return nibble;
}

void select_sparse_rows(Warp *warp, const Multiply *multiply, const PtxOperand *metadata, uint8_t *b_row_of) {
  unsigned bits = multiply->a.fragment.bits, unit = unit_bits(multiply);
  for (unsigned row = 0; row < multiply->shape.m; row++)
    for (unsigned chunk = 0; chunk < chunk_count(multiply); chunk++) {
      unsigned nibble = read_nibble(warp, multiply, read_row(warp, metadata), row, chunk);
      for (unsigned bit = 0; bit < 2 * unit; bit += bits) {
        unsigned index = bit < unit ? nibble & 3 : nibble >> 2;
        *b_row_of++ = ((4 * chunk + index) * unit + bit % unit) / bits;
      }
    }
}

static double scale_value(PtxType type, uint8_t byte) {
  if (type == PTX_UE4M3) return soft_to_double(&soft_e4m3, byte & 0x7f);
  return byte == UINT8_MAX ? NAN : ldexp(1, byte - 127);
}

// The scale of one part of a line, which is a row of A or a column of B. `operands` are data, {byte, thread}.
static double read_scale(Warp *warp, const Multiply *multiply, const PtxOperand *operands, unsigned lines,
                         unsigned line, unsigned part) {
  unsigned quad = line % GROUP_ROWS * QUAD, providers = lines / GROUP_ROWS;
  unsigned byte = (uint16_t)read_row(warp, &operands[1])[quad], thread = (uint16_t)read_row(warp, &operands[2])[quad];
  if (byte >= 4 || byte % multiply->scale_count || thread >= QUAD / providers)
    warp_fault(warp, (int)quad, "the scale selector {%u, %u} is undefined", byte, thread);
  uint64_t data = read_row(warp, &operands[0])[quad + thread * providers + line / GROUP_ROWS];
  return scale_value(multiply->scale_type, data >> 8 * (byte + part));
}

void apply_scales(Warp *warp, const Multiply *multiply, const PtxOperand *operands, double *a, double *b) {
  Shape shape = multiply->shape;
  unsigned parts = multiply->scale_count, b_length = shape.k / parts, a_length = b_length >> multiply->sparse;
  for (unsigned part = 0; part < parts; part++) {
    for (unsigned row = 0; row < shape.m; row++) {
      double scale = read_scale(warp, multiply, operands, shape.m, row, part);
      for (unsigned i = 0; i < a_length; i++) a[(row * parts + part) * a_length + i] *= scale;
    }
    for (unsigned column = 0; column < shape.n; column++) {
      double scale = read_scale(warp, multiply, operands + 3, shape.n, column, part);
      for (unsigned i = 0; i < b_length; i++) b[(part * b_length + i) * shape.n + column] *= scale;
    }
  }
}
