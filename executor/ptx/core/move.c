// mov: a copy, or several registers packed into one or unpacked from it.
#include "executor/ptx/core/core.h"

VECTORIZED static void run_move(Warp *warp, const Instruction *instruction) {
  const uint64_t *source = read_row(warp, &instruction->operands[1]);
  WRITE_LANES(warp, &instruction->operands[0], lane, source[lane]);
}

static void run_move_predicate(Warp *warp, const Instruction *instruction) {
  write_predicate(warp, &instruction->operands[0], read_predicate(warp, &instruction->operands[1]));
}

// A value of up to 128 bits is one or two rows, each of which holds `pieces_in_row` pieces.
typedef struct {
  unsigned rows, pieces_in_row, piece_bits;
} Packing;

VECTORIZED static void run_pack(Warp *warp, const Instruction *instruction) {
  const Packing *packing = instruction->details;
  const PtxOperand *piece = &instruction->operands[1];
  uint64_t mask = low_bits_mask(packing->piece_bits);
  for (unsigned row = 0; row < packing->rows; row++) {
    Row whole = {0};
    for (unsigned i = 0, shift = 0; i < packing->pieces_in_row; i++, shift += packing->piece_bits) {
      const uint64_t *values = read_row(warp, piece++);
      FOR_ALL_LANES(lane) whole[lane] |= (values[lane] & mask) << shift;
    }
    PtxOperand destination = row ? upper_half(instruction->operands[0]) : instruction->operands[0];
    write_row(warp, &destination, whole);
  }
}

VECTORIZED static void run_unpack(Warp *warp, const Instruction *instruction) {
  const Packing *packing = instruction->details;
  const PtxOperand *piece = instruction->operands, *source = &instruction->operands[instruction->operand_count - 1];
  uint64_t mask = low_bits_mask(packing->piece_bits);
  for (unsigned row = 0; row < packing->rows; row++) {
    Row whole;
    memcpy(whole, read_row(warp, source) + row * WARP_SIZE, sizeof whole);
    for (unsigned i = 0, shift = 0; i < packing->pieces_in_row; i++, shift += packing->piece_bits)
      WRITE_LANES(warp, piece++, lane, whole[lane] >> shift & mask);
  }
}

static void run_move_wide(Warp *warp, const Instruction *instruction) {
  PtxOperand halves[] = {upper_half(instruction->operands[0]), upper_half(instruction->operands[1])};
  run_move(warp, instruction);
  run_move(warp, &(Instruction){.operands = halves});
}

// Returns the type of a piece.
static PtxType take_packing(Decoder *decoder, PtxType type, unsigned count) {
  unsigned bits = ptx_type_bits(type), rows = type == PTX_B128 ? 2 : 1;
  if ((count != 2 && count != 4) || bits / count < 8) reject(decoder);
  *(Packing *)new_details(decoder, sizeof(Packing)) = (Packing){rows, count / rows, bits / count};
  return bits / count == 64 ? PTX_B64 : bits / count == 32 ? PTX_B32 : PTX_B16;
}

static Handler *decode_move(Decoder *decoder) {
  PtxType type = take_type(decoder, INTEGER_TYPES(16) | INTEGER_TYPES(32) | INTEGER_TYPES(64) | TYPES(PTX_B128) |
                                        TYPES(PTX_F32) | TYPES(PTX_F64) | TYPES(PTX_PRED));
  unsigned count = next_vector_length(decoder);
  if (count > 1) {
    take_destination_vector(decoder, take_packing(decoder, type, count), count);
    take_source(decoder, type);
    return run_unpack;
  }
  take_destination_vector(decoder, type, 1);
  count = next_vector_length(decoder);
  if (count > 1) {
    take_source_vector(decoder, take_packing(decoder, type, count), count);
    return run_pack;
  }
  take_source_vector(decoder, type, 1);
  return type == PTX_PRED ? run_move_predicate : type == PTX_B128 ? run_move_wide : run_move;
}

static void run_move_vector(Warp *warp, const Instruction *instruction) {
  unsigned count = instruction->operand_count / 2;
  Row values[8];
  for (unsigned i = 0; i < count; i++)
    memcpy(values[i], read_row(warp, &instruction->operands[count + i]), sizeof(Row));
  for (unsigned i = 0; i < count; i++) write_row(warp, &instruction->operands[i], values[i]);
}

static Handler *decode_move_vector(Decoder *decoder) {
  unsigned count = take_vector_length(decoder);
  PtxType type =
      take_type(decoder, INTEGER_TYPES(16) | INTEGER_TYPES(32) | INTEGER_TYPES(64) | TYPES(PTX_F32) | TYPES(PTX_F64));
  take_destination_vector(decoder, type, count);
  take_source_vector(decoder, type, count);
  return run_move_vector;
}

const Opcode move_opcodes[] = {{"mov", decode_move, NULL}, {"mov", decode_move_vector, NULL}, {0}};
