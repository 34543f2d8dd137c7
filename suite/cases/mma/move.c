// ldmatrix, stmatrix and movmatrix. The manual gives the layouts of the 8-bit shapes only as figures; they are taken
// here as CUTLASS's copy traits state them.
#include "suite/cases/mma/fragments.h"

#include "kernels/mma/move.def"

enum { LINE_BYTES = 16, REGISTER_BYTES = 4 };

// Within one matrix.
typedef struct {
  size_t line, byte;
} Position;

// Where one byte of a lane's registers lies. Quad g is lanes 4g to 4g + 3, and t counts within it.
typedef Position Locate(size_t g, size_t t, size_t byte);

static Position m8n8_rows(size_t g, size_t t, size_t byte) { return (Position){g, 4 * t + byte}; }
static Position m8n8_trans(size_t g, size_t t, size_t byte) { return (Position){2 * t + byte / 2, 2 * g + byte % 2}; }
static Position m16n16_trans(size_t g, size_t t, size_t byte) { return (Position){4 * t + byte % 4, g + byte / 4 * 8}; }
static Position m16n8_trans(size_t g, size_t t, size_t byte) { return (Position){2 * t + byte % 2, g + byte / 2 * 8}; }
#define m8n16_rows m8n8_rows

typedef struct {
  Locate *locate;
  size_t matrices, registers;
  size_t packed_bits; // of each byte, as it lies in memory
} Move;

static void fill_randomly(Trial *trial, Buffer *buffer) {
  for (size_t i = 0; i < buffer->count; i++) set_bits(buffer, i, random_bits(&trial->random));
}

static Buffer *add_shuffled_lines(Trial *trial) {
  Buffer *line_of = add_buffer(trial, "line_of", ROLE_INPUT, TYPE_u8, MOVE_THREADS);
  for (size_t i = 0; i < MOVE_THREADS; i++) {
    size_t other = random_below(&trial->random, i + 1);
    set_bits(line_of, i, get_bits(line_of, other));
    set_bits(line_of, other, i);
  }
  return line_of;
}

// The line of the tile, and the byte within it, for an index into the bytes of all threads' registers.
static Position locate_in_tile(const Move *move, const Buffer *line_of, size_t index) {
  size_t bytes = move->registers * REGISTER_BYTES, matrix_bytes = bytes / move->matrices;
  size_t thread = index / bytes, lane = thread % LANES, matrix = index % bytes / matrix_bytes;
  Position position = move->locate(lane / QUAD, lane % QUAD, index % matrix_bytes);
  size_t provider = thread - lane + matrix * (matrix_bytes * LANES / LINE_BYTES) + position.line;
  return (Position){get_bits(line_of, provider), position.byte};
}

static uint64_t packed_element(const Buffer *lines, Position position, size_t bits) {
  uint64_t element = 0;
  for (size_t i = 0; i < bits; i++)
    element |= load_element(TYPE_b1, lines->initial + position.line * LINE_BYTES, position.byte * bits + i) << i;
  return element;
}

static size_t no_operands(const Trial *trial, const Buffer *output, size_t index, Operand *operands) {
  (void)trial, (void)output, (void)index, (void)operands;
  return 0;
}

static void prepare_move(Trial *trial, const Move *move, bool stores) {
  launch_threads(trial, MOVE_THREADS);
  trial->find_operands = no_operands;
  Buffer *line_of = add_shuffled_lines(trial);
  Buffer *lines = add_buffer(trial, "lines", stores ? ROLE_OUTPUT : ROLE_INPUT, TYPE_u8, MOVE_THREADS * LINE_BYTES);
  Buffer *fragments = add_buffer(trial, "fragments", stores ? ROLE_INPUT : ROLE_OUTPUT, TYPE_u8,
                                 MOVE_THREADS * move->registers * REGISTER_BYTES);
  fill_randomly(trial, lines);
  if (stores) fill_randomly(trial, fragments);
  for (size_t i = 0; i < fragments->count; i++) {
    Position position = locate_in_tile(move, line_of, i);
    if (stores)
      expect_bits(lines, position.line * LINE_BYTES + position.byte, get_bits(fragments, i));
    else
      expect_bits(fragments, i, packed_element(lines, position, move->packed_bits));
  }
}

static void prepare_ldmatrix(Trial *trial, const void *move) { prepare_move(trial, move, false); }
static void prepare_stmatrix(Trial *trial, const void *move) { prepare_move(trial, move, true); }

static void prepare_movmatrix(Trial *trial, const void *unused) {
  (void)unused;
  trial->find_operands = no_operands;
  Buffer *matrix = add_buffer(trial, "matrix", ROLE_INPUT, TYPE_u16, 8 * 8);
  Buffer *transposed = add_buffer(trial, "transposed", ROLE_OUTPUT, TYPE_u16, 8 * 8);
  fill_randomly(trial, matrix);
  for (size_t i = 0; i < matrix->count; i++) expect_bits(transposed, i, get_bits(matrix, i % 8 * 8 + i / 8));
}

#define PACKED_BITS_b16 8
#define PACKED_BITS_b8 8
#define PACKED_BITS_b6 6
#define PACKED_BITS_b4 4

#define MOVE_CASE(opcode, machine, shape, matrices, order, format, registers, feature, space) \
  {TEXT_OF(MOVE_NAME(opcode, shape, matrices, order, format, space)), \
   feature, \
   MOVE_TEXT(opcode, shape, matrices, order, format, space), \
   machine, \
   prepare_##opcode, \
   &(const Move){shape##_##order, matrices, registers, PACKED_BITS_##format}, \
   1},
#define LDMATRIX_CASE(...) MOVE_CASE(ldmatrix, "LDSM", __VA_ARGS__)
#define STMATRIX_CASE(...) MOVE_CASE(stmatrix, "STSM", __VA_ARGS__)
#define MOVMATRIX_CASE {"movmatrix", "movmatrix", MOVMATRIX_TEXT, "MOVM", prepare_movmatrix, NULL, 1}

static const Case cases[] = {LDMATRIX_FORMS(LDMATRIX_CASE) STMATRIX_FORMS(STMATRIX_CASE) MOVMATRIX_CASE};
DEFINE_CASES(mma, move, "cuda", cases);
