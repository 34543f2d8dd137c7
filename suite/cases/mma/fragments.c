#include "suite/cases/mma/fragments.h"

// A line is a row of A, C or D, or a column of B. Quad g holds lines g and g + 8. Its lanes take `run` elements of a
// line in turn, and their registers alternate between the two lines.
static size_t quad_index(size_t lines, size_t length, size_t run, size_t line, size_t position) {
  size_t lane = line % QUADS * QUAD + position / run % QUAD;
  size_t turn = position / (run * QUAD) * (lines / QUADS) + line / QUADS;
  return lane * (lines * length / LANES) + turn * run + position % run;
}

static size_t register_share(Type type) { return type == TYPE_f64 ? 1 : 32 / type_info[type].bits; }

size_t place_dense(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  (void)trial;
  if (matrix == MATRIX_a) return quad_index(product->m, product->k, register_share(product->a.type), row, column);
  if (matrix == MATRIX_b) return quad_index(product->n, product->k, register_share(product->b.type), column, row);
  return quad_index(product->m, product->n, 2, row, column);
}

// m8n8k4 in f16 is four products. Here they are one, of 32x8x16, whose A has the four along its diagonal.
static size_t pair_lane(size_t pair, size_t line, size_t lane_in_quad) {
  return line / 4 * 16 + pair * 4 + lane_in_quad;
}

static size_t pair_input(size_t pair, size_t line, size_t depth, bool lane_holds_line) {
  return lane_holds_line ? pair_lane(pair, line, line % 4) * 4 + depth : pair_lane(pair, line, depth) * 4 + line % 4;
}

static size_t place_quad_pairs(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row,
                               size_t column) {
  (void)trial;
  if (matrix == MATRIX_b) return pair_input(row / 4, column, row % 4, product->b.layout == LAYOUT_col);
  size_t pair = row / 8;
  row %= 8;
  if (matrix == MATRIX_a)
    return column / 4 == pair ? pair_input(pair, row, column % 4, product->a.layout == LAYOUT_row) : NOT_STORED;
  if ((matrix == MATRIX_c ? product->c : product->d).type == TYPE_f16)
    return pair_lane(pair, row, row % 4) * 8 + column;
  return pair_lane(pair, row, (row & 1) + (column & 2)) * 8 + (column & 4) + (row & 2) + (column & 1);
}

void prepare_dense_mma(Trial *trial, const void *tensor_form) {
  MatrixProduct product = tensor_product(tensor_form);
  product.place = place_dense;
  if (product.a.type == TYPE_f16 && product.m == 8) {
    product.m *= 4;
    product.k *= 4;
    product.place = place_quad_pairs;
  }
  prepare_matrix_product(trial, &product);
}

// The columns that one nibble of metadata describes: 1 of 2 is stored for tf32, two pairs of 4 for nibbles, and
// otherwise 2 of 4.
static size_t chunk_width(Type a) { return a == TYPE_tf32 ? 2 : type_info[a].bits == 4 ? 8 : 4; }

static unsigned metadata_nibble(const Trial *trial, const MatrixProduct *product, size_t row, size_t chunk) {
  const Sparsity *sparsity = product->context;
  size_t providers = product->k / chunk_width(product->a.type) / 4; // lanes in each quad
  size_t lane = row % QUADS * QUAD + sparsity->selector * providers, nibble;
  if (type_info[product->a.type].bits >= 16) {
    lane += chunk / 4;
    nibble = row / QUADS * 4 + chunk % 4;
  } else {
    lane += chunk / 8 * 2 + row / QUADS;
    nibble = chunk % 8;
  }
  return get_bits(&trial->buffers[0], lane) >> 4 * nibble & 0xf;
}

// Which of its chunk's stored elements lies at `offset` in the chunk.
static size_t stored_position(Type a, unsigned nibble, size_t offset) {
  if (a == TYPE_tf32) return nibble == (offset ? 0xe : 0x4) ? 0 : NOT_STORED;
  size_t group = chunk_width(a) / 4;
  if (offset / group == nibble % 4) return offset % group;
  return offset / group == nibble / 4 ? group + offset % group : NOT_STORED;
}

size_t place_sparse(const Trial *trial, const MatrixProduct *product, Matrix matrix, size_t row, size_t column) {
  if (matrix != MATRIX_a) return place_dense(trial, product, matrix, row, column);
  Type a = product->a.type;
  size_t width = chunk_width(a), chunk = column / width;
  size_t position = stored_position(a, metadata_nibble(trial, product, row, chunk), column % width);
  if (position == NOT_STORED) return NOT_STORED;
  return quad_index(product->m, product->k / 2, register_share(a), row, chunk * width / 2 + position);
}

void add_sparsity_metadata(Trial *trial, Type a, bool ordered) {
  // First those for tf32, then the other ordered ones, then the rest. The manual gives narrow floats only ordered ones.
  static const uint8_t nibbles[] = {0x4, 0xe, 0x8, 0x9, 0xc, 0xd, 0x1, 0x2, 0x3, 0x6, 0x7, 0xb};
  size_t choices = a == TYPE_tf32 ? 2 : ordered || (is_float(a) && type_info[a].bits <= 8) ? 6 : COUNT_OF(nibbles);
  Buffer *metadata = add_buffer(trial, "metadata", ROLE_INPUT, TYPE_u32, LANES);
  for (size_t lane = 0; lane < LANES; lane++) {
    uint64_t word = 0;
    for (int i = 0; i < 8; i++) word = word << 4 | nibbles[random_below(&trial->random, choices)];
    set_bits(metadata, lane, word);
  }
}
