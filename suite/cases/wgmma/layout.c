// The layouts of the PTX manual, 9.7.15.5.1 and 9.7.15.6.2.
#include "suite/cases/wgmma/layout.h"

#include "suite/reference/tensor_copy.h"

// A warp has 16 rows, and each quad of its lanes holds one of the upper eight and one of the lower.
static size_t first_of_quad(size_t row) { return row / 16 * 32 + row % 8 * 4; }
static size_t is_lower(size_t row) { return row / 8 % 2; }

static size_t place_in_fragments(size_t columns, size_t run, size_t row, size_t column) {
  size_t thread = first_of_quad(row) + column / run % 4;
  return thread * (columns / 2) + (column / (4 * run) * 2 + is_lower(row)) * run + column % run;
}

size_t place_accumulator(size_t n, size_t row, size_t column) { return place_in_fragments(n, 2, row, column); }

size_t place_in_registers(Type type, size_t row, size_t i) {
  size_t run = 32 / type_info[type].bits;
  return place_in_fragments(8 * run, run, row, i);
}

size_t place_in_tile(const SharedLayout *layout, Type type, size_t line, size_t i) {
  size_t run = CHUNK_BYTES * 8 / type_info[type].bits, width = (size_t)1 << layout->swizzle; // in chunks
  size_t leading = layout->leading_offset, stride = layout->stride_offset, offset = layout->start;
  size_t chunk = (layout->transposed ? line : i) / run, row = layout->transposed ? i : line;
  offset += row % ATOM_ROWS * width * CHUNK_BYTES;
  if (layout->swizzle == SWIZZLE_NONE)
    offset +=
        layout->transposed ? chunk * stride + row / ATOM_ROWS * leading : chunk * leading + row / ATOM_ROWS * stride;
  else
    offset += chunk % width * CHUNK_BYTES + chunk / width * leading + row / ATOM_ROWS * stride;
  offset = layout->pattern_start + swizzle_offset(layout->swizzle, offset);
  return offset / CHUNK_BYTES * run + (layout->transposed ? line : i) % run;
}

size_t describe_tile(Buffer *fields, size_t first, const SharedLayout *layout, size_t image_start,
                     const Buffer *image) {
  static const uint32_t modes[] = {[SWIZZLE_NONE] = 0, [SWIZZLE_128B] = 1, [SWIZZLE_64B] = 2, [SWIZZLE_32B] = 3};
  enum { PERIOD = 1024 };
  size_t start = image_start + layout->pattern_start + layout->start, bytes = storage_bytes(image->type, image->count);
  set_bits(fields, first, start >> 4 | layout->leading_offset >> 4 << 16);
  set_bits(fields, first + 1,
           layout->stride_offset >> 4 | (layout->pattern_start >> 7 & 7) << 17 | modes[layout->swizzle] << 30);
  set_bits(fields, first + 2, image_start / CHUNK_BYTES);
  set_bits(fields, first + 3, bytes / CHUNK_BYTES);
  return (image_start + bytes + PERIOD - 1) / PERIOD * PERIOD;
}

Buffer *add_metadata(Trial *trial, bool in_pairs) {
  static const uint32_t patterns[] = {0x4, 0xe, 0x8, 0x9, 0xc, 0xd};
  Buffer *metadata = add_buffer(trial, "metadata", ROLE_INPUT, TYPE_u32, WARPGROUP_THREADS);
  for (size_t thread = 0; thread < metadata->count; thread++) {
    uint32_t word = 0;
    for (int nibble = 0; nibble < 8; nibble++)
      word = word << 4 | patterns[random_below(&trial->random, in_pairs ? 2 : COUNT_OF(patterns))];
    set_bits(metadata, thread, word);
  }
  return metadata;
}

size_t sparse_position(const Buffer *metadata, Type type, unsigned selector, size_t row, size_t column) {
  size_t chunk = column / (type == TYPE_tf32 ? 2 : 4);
  bool of_bytes = type_info[type].bits == 8;
  size_t lane = of_bytes ? chunk / 8 * 2 + is_lower(row) : chunk / 4 + (size_t)selector * 2;
  size_t nibble = of_bytes ? chunk % 8 : chunk % 4 + is_lower(row) * 4;
  uint64_t pattern = get_bits(metadata, first_of_quad(row) + lane) >> 4 * nibble & 0xf;
  if (type == TYPE_tf32) return column % 2 == (pattern == 0xe) ? chunk : NOT_STORED;
  if (column % 4 == pattern % 4) return 2 * chunk;
  return column % 4 == pattern / 4 ? 2 * chunk + 1 : NOT_STORED;
}
