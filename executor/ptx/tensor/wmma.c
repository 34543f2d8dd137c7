// wmma.load, wmma.store and wmma.mma. The manual leaves their fragment layouts open, but libraries rely on them, so
// these are the ones measured on an H100: tiles of mma's own, with m8n32k16 as the transpose of m32n8k16.
#include "executor/ptx/tensor/multiply.h"
#include "executor/ptx/tensor/transfer.h"

#include <inttypes.h>

typedef enum { ROLE_A, ROLE_B, ROLE_ACCUMULATOR } Role;

typedef struct {
  Role role;
  Shape shape;
  PtxType type;
  unsigned bits; // of an element, which may stand for several narrower ones
  bool column_major;
} WmmaMatrix;

static unsigned row_count(WmmaMatrix matrix) { return matrix.role == ROLE_B ? matrix.shape.k : matrix.shape.m; }
static unsigned column_count(WmmaMatrix matrix) { return matrix.role == ROLE_A ? matrix.shape.k : matrix.shape.n; }

// m, n and the type tell the shapes apart, but for the k of accumulators, which makes no difference to them.
static unsigned qualifiers_of(WmmaMatrix matrix) {
  bool column_major = matrix.role != ROLE_ACCUMULATOR && matrix.column_major;
  unsigned extents = (matrix.shape.m / 16) + (matrix.shape.n == 32 ? 3 : 0);
  return matrix.type << 5 | extents << 3 | matrix.role << 1 | column_major;
}

static bool lay_out(Fragment *fragment, WmmaMatrix matrix, Steps steps) {
  bool accumulator = matrix.role == ROLE_ACCUMULATOR;
  bool transpose = matrix.role == ROLE_B || (accumulator && matrix.shape.n == 32);
  Tiling tiling = {.rows = transpose ? column_count(matrix) : row_count(matrix),
                   .columns = transpose ? row_count(matrix) : column_count(matrix),
                   .run = accumulator ? 2 : run_length(matrix.bits),
                   .right_first = matrix.role == ROLE_B && matrix.shape.n == 16};
  if (!tile_fragment(fragment, matrix.bits, transpose ? transposed(steps) : steps, tiling)) return false;
  if (!accumulator && matrix.type == PTX_F16) fragment->registers = 8;
  label_fragment(fragment, qualifiers_of(matrix));
  return true;
}

static bool lay_out_operand(Shape shape, MatrixOperand *operand, Role role, bool column_major) {
  WmmaMatrix matrix = {role, shape, operand->type, element_bits(operand->type), column_major};
  return matrix.bits != 6 && lay_out(&operand->fragment, matrix, (Steps){column_count(matrix), 1});
}

// f16 inputs go unnamed: wmma.mma...f32.f32 has only the types of D and C.
static bool names_inputs(const Decoder *decoder) {
  const char *mnemonic = decoder->instruction->mnemonic;
  PtxType d = peek_type(decoder);
  return d == PTX_S32 || d == PTX_F64 || strstr(mnemonic, ".bf16") || strstr(mnemonic, ".tf32");
}

Handler *decode_wmma_mma(Decoder *decoder) {
  if (!take_modifier(decoder, "mma")) return NULL;
  Multiply *multiply = begin_multiply(decoder);
  bool a_column_major = take_column_major(decoder), b_column_major = take_column_major(decoder);
  take_multiply_types(decoder, multiply, names_inputs(decoder));
  if (multiply->a.type == PTX_TF32) multiply->core.block = 4; // ptxas emits m16n8k4 steps

  Shape shape = multiply->shape;
  if (element_bits(multiply->a.type) != element_bits(multiply->b.type) ||
      !lay_out_operand(shape, &multiply->a, ROLE_A, a_column_major) ||
      !lay_out_operand(shape, &multiply->b, ROLE_B, b_column_major) ||
      !lay_out_operand(shape, &multiply->c, ROLE_ACCUMULATOR, false) ||
      !lay_out_operand(shape, &multiply->d, ROLE_ACCUMULATOR, false))
    return reject(decoder);
  return take_multiply_operands(decoder, multiply);
}

typedef struct {
  Transfer transfer;
  unsigned type_bits;
  bool has_stride;
} WmmaTransfer;

static uint64_t uniform_value(Warp *warp, const uint64_t *values, uint64_t mask, const char *what) {
  FOR_ALL_LANES(lane) {
    if ((values[lane] ^ values[0]) & mask) warp_fault(warp, lane, "the %s differs from that of lane 0", what);
  }
  return values[0] & mask;
}

static void find_lines(Warp *warp, const Instruction *instruction, const PtxOperand *address, uint64_t *lines) {
  const WmmaTransfer *wmma = instruction->details;
  read_addresses(warp, address, lines);
  uint64_t base = uniform_value(warp, lines, UINT64_MAX, "address"), step = wmma->transfer.line.size;
  if (wmma->has_stride) {
    const PtxOperand *stride = &instruction->operands[instruction->operand_count - 1];
    uint64_t bits = uniform_value(warp, read_row(warp, stride), UINT32_MAX, "stride") * wmma->type_bits;
    if (bits % 8) warp_fault(warp, ANY_LANE, "a stride of %" PRIu64 " bits is misaligned", bits);
    step = bits / 8;
  }
  if (wmma->transfer.line.space == SPACE_GENERIC && space_of_generic(warp, base) == SPACE_LOCAL)
    warp_fault(warp, ANY_LANE, "the matrix is in local memory");
  FOR_ALL_LANES(line) lines[line] = base + line * step;
}

static void run_load(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  uint8_t matrix[MAX_TRANSFER_BYTES];
  Row lines;
  find_lines(warp, instruction, &instruction->operands[transfer->fragment.registers], lines);
  transfer_lines(warp, transfer, lines, matrix);
  distribute_matrix(warp, instruction->operands, &transfer->fragment, matrix);
}

static void run_store(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  uint8_t matrix[MAX_TRANSFER_BYTES];
  Row lines;
  find_lines(warp, instruction, &instruction->operands[0], lines);
  check_label(warp, &instruction->operands[1], &transfer->fragment, 'd');
  collect_matrix(warp, &instruction->operands[1], &transfer->fragment, matrix);
  transfer_lines(warp, transfer, lines, matrix);
}

static unsigned smaller(unsigned x, unsigned y) { return x < y ? x : y; }

static bool plan_transfer(Transfer *transfer, WmmaMatrix matrix) {
  if (matrix.bits < 8) { // such elements lie along k, and move a word at a time
    if (matrix.role == ROLE_ACCUMULATOR || matrix.column_major != (matrix.role == ROLE_B)) return false;
    matrix.shape.k /= 32 / matrix.bits;
    matrix.bits = 32;
  }
  unsigned length = matrix.column_major ? row_count(matrix) : column_count(matrix);
  transfer->line_count = matrix.column_major ? column_count(matrix) : row_count(matrix);
  if (!lay_out(&transfer->fragment, matrix, matrix.column_major ? (Steps){1, length} : (Steps){length, 1}))
    return false;
  // The PTX manual asks for the fragment's size, and the CUDA guide for 16 bytes. Either is accepted.
  transfer->line.size = length * matrix.bits / 8;
  transfer->line.alignment = smaller(smaller(16, transfer->line.size), 4 * transfer->fragment.registers);
  return transfer->line_count <= WARP_SIZE;
}

Handler *decode_wmma_transfer(Decoder *decoder) {
  const PtxTypeSet accumulators = TYPES(PTX_F16) | TYPES(PTX_F32) | TYPES(PTX_F64) | TYPES(PTX_S32);
  const PtxTypeSet inputs = TYPES(PTX_F16) | TYPES(PTX_BF16) | TYPES(PTX_TF32) | TYPES(PTX_F64) | TYPES(PTX_S8) |
                            TYPES(PTX_U8) | TYPES(PTX_S4) | TYPES(PTX_U4) | TYPES(PTX_B1);
  WmmaTransfer *wmma = new_details(decoder, sizeof *wmma);
  bool store = require_choice(decoder, "load|store");
  if (store) require_modifier(decoder, "d");
  WmmaMatrix matrix = {.role = store ? ROLE_ACCUMULATOR : (Role)require_choice(decoder, "a|b|c")};
  matrix.shape = take_shape(decoder);
  matrix.column_major = take_column_major(decoder);
  matrix.type = take_type(decoder, matrix.role == ROLE_ACCUMULATOR ? accumulators : inputs);
  matrix.bits = wmma->type_bits = ptx_type_bits(matrix.type);
  require_whole_warp(decoder);
  wmma->transfer.line = (Access){.space = take_space(decoder), .writes = store};
  if (!plan_transfer(&wmma->transfer, matrix)) return reject(decoder);

  if (!store) take_destination_vector(decoder, register_type(matrix.type), wmma->transfer.fragment.registers);
  take_address(decoder);
  if (store) take_source_vector(decoder, register_type(matrix.type), wmma->transfer.fragment.registers);
  wmma->has_stride = operands_left(decoder) > 0;
  if (wmma->has_stride) take_source(decoder, PTX_U32);
  return store ? run_store : run_load;
}
