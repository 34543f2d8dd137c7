#include "executor/ptx/tensor/fragment.h"

#include "executor/common/tensor_core.h"

#include <stdlib.h>

_Static_assert((int)TENSOR_BATCH == WARP_SIZE, "one element of every lane is converted at a time");

// Gives `offsets` one more bit, whose step is `step`.
static void add_bit(uint16_t *offsets, unsigned *count, unsigned step) {
  for (unsigned i = 0; i < *count; i++) offsets[*count + i] = offsets[i] + step;
  *count *= 2;
}

static void add_bits(uint16_t *offsets, unsigned *count, unsigned step, unsigned from, unsigned limit) {
  for (unsigned distance = from; distance < limit; distance *= 2) add_bit(offsets, count, distance * step);
}

static unsigned add_named_bits(uint16_t *offsets, Steps steps, const char *names) {
  unsigned count = 1;
  for (char *end; *names; names = end + (*end == ' '))
    add_bit(offsets, &count, (*names == 'r' ? steps.row : steps.column) * strtoul(names + 1, &end, 10));
  return count;
}

static unsigned register_bits(const Fragment *fragment) { return fragment->bits > 32 ? 64 : 32; }

static unsigned filled_registers(const Fragment *fragment) {
  return fragment->elements * fragment->bits / register_bits(fragment);
}

void describe_fragment(Fragment *fragment, unsigned bits, Steps steps, const char *lanes, const char *elements) {
  *fragment = (Fragment){.bits = bits};
  add_named_bits(fragment->lane_offsets, steps, lanes);
  fragment->elements = add_named_bits(fragment->element_offsets, steps, elements);
  fragment->registers = filled_registers(fragment);
}

static bool power_of_two_in(unsigned value, unsigned lowest, unsigned highest) {
  return value >= lowest && value <= highest && (value & (value - 1)) == 0;
}

bool tile_fragment(Fragment *fragment, unsigned bits, Steps steps, Tiling tiling) {
  *fragment = (Fragment){.bits = bits, .elements = 1};
  if (!power_of_two_in(tiling.rows, 8, 32) || !power_of_two_in(tiling.columns, 4 * tiling.run, 128) ||
      tiling.rows * tiling.columns > WARP_SIZE * MAX_FRAGMENT_ELEMENTS)
    return false;

  unsigned lanes = 1, *count = &fragment->elements;
  add_bits(fragment->lane_offsets, &lanes, steps.column, tiling.run, 4 * tiling.run);
  add_bits(fragment->lane_offsets, &lanes, steps.row, 1, 8);

  unsigned early_rows = tiling.right_first || tiling.rows == 8 ? 8 : 16;
  add_bits(fragment->element_offsets, count, steps.column, 1, tiling.run);
  add_bits(fragment->element_offsets, count, steps.row, 8, early_rows);
  add_bits(fragment->element_offsets, count, steps.column, 4 * tiling.run, tiling.columns);
  add_bits(fragment->element_offsets, count, steps.row, early_rows, tiling.rows);
  fragment->registers = filled_registers(fragment);
  return fragment->registers >= 1 && fragment->registers <= MAX_FRAGMENT_REGISTERS;
}

// The signature lies on both sides of the qualifiers, where a carry or a sum of two labels would spoil it.
enum { LABEL_SIGNATURE = 0x5ac000b7, QUALIFIER_SHIFT = 8, QUALIFIER_MASK = 0xfff << QUALIFIER_SHIFT };

void label_fragment(Fragment *fragment, unsigned qualifiers) {
  if (register_bits(fragment) == 32) fragment->label = LABEL_SIGNATURE | qualifiers << QUALIFIER_SHIFT;
}

void check_label(Warp *warp, const PtxOperand *registers, const Fragment *fragment, char matrix) {
  const uint64_t *row = read_row(warp, registers);
  uint32_t label = row[0] >> 32;
  if (!fragment->label || label == fragment->label || (label & ~QUALIFIER_MASK) != LABEL_SIGNATURE) return;
  FOR_ALL_LANES(lane) {
    if (row[lane] >> 32 != label) return;
  }
  warp_fault(warp, ANY_LANE, "fragment %c was made for another matrix, shape, type or layout", matrix);
}

static uint64_t element_mask(const Fragment *fragment) { return UINT64_MAX >> (64 - fragment->bits); }

VECTORIZED void read_element(const Warp *warp, const PtxOperand *registers, const Fragment *fragment, unsigned element,
                             Row bits) {
  uint64_t position = element * fragment->bits, shift = position % register_bits(fragment);
  const uint64_t *row = read_row(warp, &registers[position / register_bits(fragment)]), mask = element_mask(fragment);
  FOR_ALL_LANES(lane) bits[lane] = row[lane] >> shift & mask;
}

VECTORIZED void write_fragment(Warp *warp, const PtxOperand *registers, const Fragment *fragment, Row elements[]) {
  unsigned share = register_bits(fragment) / fragment->bits;
  uint64_t mask = element_mask(fragment);
  for (unsigned r = 0; r < fragment->registers; r++) {
    Row packed;
    FOR_ALL_LANES(lane) packed[lane] = (uint64_t)fragment->label << 32;
    for (unsigned i = 0; i < share; i++) {
      const uint64_t *element = elements[(r * share + i) % fragment->elements];
      const uint64_t shift = i * fragment->bits;
      FOR_ALL_LANES(lane) packed[lane] |= (element[lane] & mask) << shift;
    }
    write_row(warp, &registers[r], packed);
  }
}

Encoding encoding_of(PtxType type) {
  static const SoftFormat *const formats[PTX_TYPE_COUNT] = {
      [PTX_F64] = &soft_f64,   [PTX_F32] = &soft_f32,   [PTX_TF32] = &soft_tf32, [PTX_BF16] = &soft_bf16,
      [PTX_F16] = &soft_f16,   [PTX_E5M2] = &soft_e5m2, [PTX_E4M3] = &soft_e4m3, [PTX_E3M2] = &soft_e3m2,
      [PTX_E2M3] = &soft_e2m3, [PTX_E2M1] = &soft_e2m1};
  return (Encoding){.format = formats[type], .is_signed = ptx_type_is_signed(type)};
}

VECTORIZED void read_matrix(const Warp *warp, const PtxOperand *registers, const Fragment *fragment, Encoding encoding,
                            double *matrix) {
  int64_t sign = encoding.is_signed ? INT64_C(1) << (fragment->bits - 1) : 0;
  for (unsigned element = 0; element < fragment->elements; element++) {
    Row bits;
    double values[WARP_SIZE];
    read_element(warp, registers, fragment, element, bits);
    FOR_ALL_LANES(lane) bits[lane] >>= encoding.shift;
    if (encoding.format)
      tensor_decode(encoding.format, bits, values);
    else
      FOR_ALL_LANES(lane) values[lane] = (double)(((int64_t)bits[lane] ^ sign) - sign);
    FOR_ALL_LANES(lane) matrix[fragment_index(fragment, lane, element)] = values[lane];
  }
}

VECTORIZED void write_matrix(Warp *warp, const PtxOperand *registers, const Fragment *fragment, Encoding encoding,
                             const double *matrix) {
  Row elements[MAX_FRAGMENT_ELEMENTS];
  for (unsigned element = 0; element < fragment->elements; element++) {
    double values[WARP_SIZE];
    FOR_ALL_LANES(lane) values[lane] = matrix[fragment_index(fragment, lane, element)];
    if (encoding.format)
      tensor_encode(encoding.format, values, elements[element]);
    else
      FOR_ALL_LANES(lane) elements[element][lane] = (uint64_t)(int64_t)values[lane];
  }
  write_fragment(warp, registers, fragment, elements);
}
