// ldmatrix, stmatrix and movmatrix. The first two move up to four matrices, whose lines are 16 bytes each, at
// addresses that the lanes give in turn.
#include "executor/ptx/tensor/syntax.h"
#include "executor/ptx/tensor/transfer.h"

enum { LINE_BYTES = 16 };

typedef struct {
  Transfer transfer; // its fragment is that of one matrix
  unsigned count;
  unsigned packed_bits; // 4 or 6 where a line holds 16 such elements, then padding; otherwise 0
} MatrixMove;

static void find_lines(Warp *warp, const MatrixMove *move, const PtxOperand *address, uint64_t *lines) {
  read_addresses(warp, address, lines);
  // Before sm_80, the lanes whose addresses go unused must hold valid ones too.
  Access unused = {.space = move->transfer.line.space, .size = LINE_BYTES, .untracked = true};
  for (int lane = 0; lane < WARP_SIZE; lane++) {
    bool used = (unsigned)lane < move->transfer.line_count;
    if (!used && warp->target.sm >= 80) break;
    if (!used) access_lane(warp, &unused, lane, lines[lane]);
    if (unused.space == SPACE_GENERIC && space_of_generic(warp, lines[lane]) != SPACE_SHARED)
      warp_fault(warp, lane, "the address is not in shared memory");
  }
}

static void unpack_line(uint8_t *line, unsigned bits) {
  Uint128 packed;
  memcpy(&packed, line, sizeof packed);
  for (unsigned i = 0; i < LINE_BYTES; i++) line[i] = (packed >> i * bits) & ((1U << bits) - 1);
}

static size_t matrix_bytes(const MatrixMove *move) { return move->transfer.line_count / move->count * LINE_BYTES; }

static void run_ldmatrix(Warp *warp, const Instruction *instruction) {
  const MatrixMove *move = instruction->details;
  const Fragment *fragment = &move->transfer.fragment;
  uint8_t matrices[MAX_TRANSFER_BYTES];
  Row lines;
  find_lines(warp, move, &instruction->operands[move->count * fragment->registers], lines);
  transfer_lines(warp, &move->transfer, lines, matrices);
  for (unsigned line = 0; move->packed_bits && line < move->transfer.line_count; line++)
    unpack_line(matrices + line * LINE_BYTES, move->packed_bits);
  for (unsigned i = 0; i < move->count; i++)
    distribute_matrix(warp, &instruction->operands[i * fragment->registers], fragment,
                      matrices + i * matrix_bytes(move));
}

static void run_stmatrix(Warp *warp, const Instruction *instruction) {
  const MatrixMove *move = instruction->details;
  uint8_t matrices[MAX_TRANSFER_BYTES];
  Row lines;
  find_lines(warp, move, &instruction->operands[0], lines);
  for (unsigned i = 0; i < move->count; i++)
    collect_matrix(warp, &instruction->operands[1 + i], &move->transfer.fragment, matrices + i * matrix_bytes(move));
  transfer_lines(warp, &move->transfer, lines, matrices);
}

typedef struct {
  const char *name;
  unsigned bits;
  Tiling tiling;
  enum { TRANSPOSE_MAYBE, TRANSPOSE_NEVER, TRANSPOSE_ALWAYS } transposition;
} MoveShape;

static const MoveShape load_shapes[] = {{"m8n8", 16, {8, 8, 2, false}, TRANSPOSE_MAYBE},
                                        {"m8n16", 8, {8, 16, 4, false}, TRANSPOSE_NEVER},
                                        {"m16n16", 8, {16, 16, 4, false}, TRANSPOSE_ALWAYS},
                                        {0}};
static const MoveShape store_shapes[] = {
    {"m8n8", 16, {8, 8, 2, false}, TRANSPOSE_MAYBE}, {"m16n8", 8, {16, 8, 2, false}, TRANSPOSE_ALWAYS}, {0}};

static MatrixMove *take_move(Decoder *decoder, const MoveShape *shape, bool writes) {
  while (shape->name && !take_modifier(decoder, shape->name)) shape++;
  bool transpose = take_modifier(decoder, "trans");
  if (!shape->name || shape->transposition == (transpose ? TRANSPOSE_NEVER : TRANSPOSE_ALWAYS)) return NULL;

  MatrixMove *move = new_details(decoder, sizeof *move);
  require_whole_warp(decoder);
  move->count = 1U << require_choice(decoder, "x1|x2|x4");
  if (!writes && shape->bits == 8 && take_modifier(decoder, "b8x16"))
    move->packed_bits = require_choice(decoder, "b4x16_p64|b6x16_p32") ? 6 : 4;
  else
    take_type(decoder, TYPES(shape->bits == 8 ? PTX_B8 : PTX_B16));

  Steps steps = {LINE_BYTES * 8 / shape->bits, 1};
  tile_fragment(&move->transfer.fragment, shape->bits, transpose ? transposed(steps) : steps, shape->tiling);
  move->transfer.line = (Access){.space = take_space(decoder), .size = LINE_BYTES, .writes = writes};
  move->transfer.line_count = move->count * (transpose ? shape->tiling.columns : shape->tiling.rows);
  return move->transfer.line_count <= WARP_SIZE ? move : NULL;
}

Handler *decode_ldmatrix(Decoder *decoder) {
  const MatrixMove *move = take_move(decoder, load_shapes, false);
  if (!move) return NULL;
  take_destination_vector(decoder, PTX_B32, move->count * move->transfer.fragment.registers);
  take_address(decoder);
  return run_ldmatrix;
}

Handler *decode_stmatrix(Decoder *decoder) {
  const MatrixMove *move = take_move(decoder, store_shapes, true);
  if (!move) return NULL;
  take_address(decoder);
  take_source_vector(decoder, PTX_B32, move->count);
  return run_stmatrix;
}

typedef struct {
  Fragment by_rows, by_columns;
} Transposition;

static void run_movmatrix(Warp *warp, const Instruction *instruction) {
  const Transposition *transposition = instruction->details;
  uint8_t matrix[MAX_TRANSFER_BYTES];
  collect_matrix(warp, &instruction->operands[1], &transposition->by_rows, matrix);
  distribute_matrix(warp, &instruction->operands[0], &transposition->by_columns, matrix);
}

Handler *decode_movmatrix(Decoder *decoder) {
  Transposition *transposition = new_details(decoder, sizeof *transposition);
  Tiling tiling = {8, 8, 2, false};
  tile_fragment(&transposition->by_rows, 16, (Steps){8, 1}, tiling);
  tile_fragment(&transposition->by_columns, 16, (Steps){1, 8}, tiling);
  require_whole_warp(decoder);
  require_modifier(decoder, "m8n8");
  require_modifier(decoder, "trans");
  take_type(decoder, TYPES(PTX_B16));
  take_destination(decoder, PTX_B32);
  take_source(decoder, PTX_B32);
  return run_movmatrix;
}
