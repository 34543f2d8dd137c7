// Each warp of the warpgroup computes its own 16 rows of D, at once and with the arithmetic of mma. What it read
// from shared memory becomes an operation, which the wait checks.
#include "executor/ptx/async/wgmma.h"

enum { WARP_ROWS = 16, MAX_N = 256, MAX_K = 64, CORE_ROWS = 8, A_ROW_BYTES = 32 };
enum { A, B };

// A matrix in shared memory, as lines (rows of A, columns of B) of `depth` elements.
typedef struct {
  uint32_t start, leading_offset, stride_offset, first_line;
  Swizzle swizzle;
  bool transposed;
  unsigned element_bytes, depth;
} SharedMatrix;

static uint32_t descriptor_field(uint64_t descriptor, unsigned shift) { return (descriptor >> shift & 0x3fff) << 4; }

static SharedMatrix read_descriptor(Warp *warp, const PtxOperand *operand) {
  static const Swizzle swizzles[] = {SWIZZLE_NONE, SWIZZLE_128B, SWIZZLE_64B, SWIZZLE_32B};
  const uint64_t *lanes = read_row(warp, operand), descriptor = lanes[0];
  FOR_ALL_LANES(lane) if (lanes[lane] != descriptor) warp_fault(warp, lane, "the lanes' matrix descriptors differ");
  return (SharedMatrix){.start = descriptor_field(descriptor, 0),
                        .leading_offset = descriptor_field(descriptor, 16),
                        .stride_offset = descriptor_field(descriptor, 32),
                        .first_line = descriptor >> 49 & 7,
                        .swizzle = swizzles[descriptor >> 62]};
}

// An atom has eight rows as long as the swizzle's. They run along K, or along the lines if transposed.
static uint32_t element_address(const SharedMatrix *matrix, unsigned line, unsigned i) {
  unsigned row = matrix->transposed ? i : line, byte = (matrix->transposed ? line : i) * matrix->element_bytes;
  uint32_t row_bytes = CHUNK_BYTES << matrix->swizzle;
  bool exchanged = matrix->transposed && !matrix->swizzle;
  uint32_t down = exchanged ? matrix->leading_offset : matrix->stride_offset;
  uint32_t across = exchanged ? matrix->stride_offset : matrix->leading_offset;
  uint32_t offset = row / CORE_ROWS * down + row % CORE_ROWS * row_bytes + byte / row_bytes * across + byte % row_bytes;
  return swizzled(matrix->start + offset, matrix->swizzle, matrix->first_line);
}

// The chunk's elements go `step` apart.
static void read_chunk(Operation *operation, uint32_t address, unsigned element_bytes, uint64_t *bits, unsigned step) {
  Warp *warp = operation->warp;
  const uint8_t *bytes = access_lane(warp, &(Access){.space = SPACE_SHARED, .size = CHUNK_BYTES}, 0,
                                     address_in_rank(address, warp->block->rank));
  check_proxy_fence(warp, ANY_LANE, bytes, CHUNK_BYTES);
  add_piece(operation, NULL, bytes, CHUNK_BYTES);
  for (unsigned offset = 0; offset < CHUNK_BYTES; offset += element_bytes, bits += step) {
    *bits = 0;
    for (unsigned byte = 0; byte < element_bytes; byte++) *bits |= (uint64_t)bytes[offset + byte] << byte * 8;
  }
}

static void decode_elements(Encoding encoding, const uint64_t *bits, double *values, unsigned count) {
  if (encoding.format)
    for (unsigned i = 0; i < count; i += TENSOR_BATCH) tensor_decode(encoding.format, bits + i, values + i);
  else
    for (unsigned i = 0; i < count; i++) values[i] = encoding.is_signed ? (int8_t)bits[i] : (double)bits[i];
}

// Element i of a line goes to values[line * steps.row + i * steps.column].
static void read_shared_matrix(Operation *operation, int which, const PtxOperand *descriptor, Steps steps,
                               double *values) {
  const Wgmma *wgmma = operation->instruction->details;
  const Multiply *multiply = &wgmma->multiply;
  SharedMatrix matrix = read_descriptor(operation->warp, descriptor);
  matrix.transposed = wgmma->transposed[which];
  matrix.element_bytes = element_bits(multiply->a.type) / 8;
  matrix.depth = multiply->shape.k >> (which == A && multiply->sparse);
  if (!matrix.transposed && matrix.swizzle == SWIZZLE_32B && matrix.depth * matrix.element_bytes > A_ROW_BYTES)
    warp_unresolved(operation->warp, "a sparse product's B, K-major, with the 32-byte swizzle");

  unsigned lines = which == A ? WARP_ROWS : multiply->shape.n, run = CHUNK_BYTES / matrix.element_bytes;
  unsigned first = which == A ? operation->warp->index % WARPGROUP_WARPS * WARP_ROWS : 0;
  uint64_t bits[MAX_K * MAX_N];
  for (unsigned line = 0; line < lines; line += matrix.transposed ? run : 1)
    for (unsigned i = 0; i < matrix.depth; i += matrix.transposed ? 1 : run)
      read_chunk(operation, element_address(&matrix, first + line, i), matrix.element_bytes,
                 &bits[line * steps.row + i * steps.column], matrix.transposed ? steps.row : steps.column);
  decode_elements(which == A ? multiply->a.encoding : multiply->b.encoding, bits, values, lines * matrix.depth);
}

static void read_accumulators(Warp *warp, const Instruction *instruction, double *d) {
  const Wgmma *wgmma = instruction->details;
  const MatrixOperand *strip = &wgmma->multiply.d;
  for (unsigned i = 0; i < wgmma->accumulator_count; i += strip->fragment.registers, d += TENSOR_STRIP)
    read_matrix(warp, &instruction->operands[i], &strip->fragment, strip->encoding, d);
}

static void write_accumulators(Warp *warp, const Instruction *instruction, const double *d) {
  const Wgmma *wgmma = instruction->details;
  const MatrixOperand *strip = &wgmma->multiply.d;
  for (unsigned i = 0; i < wgmma->accumulator_count; i += strip->fragment.registers, d += TENSOR_STRIP)
    write_matrix(warp, &instruction->operands[i], &strip->fragment, strip->encoding, d);
}

static void run_wgmma(Warp *warp, const Instruction *instruction) {
  const Wgmma *wgmma = instruction->details;
  const Multiply *multiply = &wgmma->multiply;
  const PtxOperand *operand = &instruction->operands[wgmma->accumulator_count];
  unsigned n = multiply->shape.n, stored = multiply->shape.k >> multiply->sparse;
  double a[MAX_MATRIX_ELEMENTS], b[MAX_K * MAX_N], d[WARP_ROWS * MAX_N];
  uint8_t b_row_of[MAX_MATRIX_ELEMENTS];
  check_wgmma_order(warp, instruction);

  Operation *operation = begin_operation(warp, 0, TRACK_WGMMA_GROUP);
  if (wgmma->a_in_registers)
    read_matrix(warp, operand, &multiply->a.fragment, multiply->a.encoding, a);
  else
    read_shared_matrix(operation, A, operand, (Steps){stored, 1}, a);
  operand += wgmma->a_in_registers ? multiply->a.fragment.registers : 1;
  read_shared_matrix(operation, B, operand++, (Steps){1, n}, b);
  read_source(operation);
  if (multiply->sparse) select_sparse_rows(warp, multiply, operand++, b_row_of);
  if (wgmma->negated[A] != wgmma->negated[B])
    for (unsigned i = 0; i < WARP_ROWS * stored; i++) a[i] = -a[i];
  if (read_predicate(warp, operand))
    read_accumulators(warp, instruction, d);
  else
    memset(d, 0, sizeof *d * WARP_ROWS * n);

  multiply->arithmetic(multiply, &(TensorProduct){WARP_ROWS, n, stored, multiply->shape.k, a, b,
                                                  multiply->sparse ? b_row_of : NULL, d, multiply->a.encoding.format,
                                                  multiply->b.encoding.format, multiply->d.encoding.format});
  write_accumulators(warp, instruction, d);
}

static bool lay_out_fragments(Wgmma *wgmma) {
  Multiply *multiply = &wgmma->multiply;
  unsigned n = multiply->shape.n, stored = multiply->shape.k >> multiply->sparse, bits = element_bits(multiply->a.type);
  if (multiply->shape.m != WARPGROUP_WARPS * WARP_ROWS || !n || n > MAX_N || n % TENSOR_STRIP ||
      multiply->shape.k % 2 || stored * bits != A_ROW_BYTES * 8 || bits < 8 || bits != element_bits(multiply->b.type))
    return false;
  multiply->shape.m = WARP_ROWS;
  wgmma->accumulator_count = WARP_ROWS * n * element_bits(multiply->d.type) / (WARP_SIZE * 32);
  return tile_fragment(&multiply->a.fragment, bits, (Steps){stored, 1},
                       (Tiling){WARP_ROWS, stored, run_length(bits), false}) &&
         tile_fragment(&multiply->d.fragment, element_bits(multiply->d.type), (Steps){n, 1},
                       (Tiling){WARP_ROWS, TENSOR_STRIP, 2, false});
}

static void take_wgmma_operands(Decoder *decoder, Wgmma *wgmma) {
  Multiply *multiply = &wgmma->multiply;
  take_destination_vector(decoder, register_type(multiply->d.type), wgmma->accumulator_count);
  wgmma->a_in_registers = next_vector_length(decoder);
  if (wgmma->a_in_registers)
    take_source_vector(decoder, PTX_B32, multiply->a.fragment.registers);
  else
    take_source(decoder, PTX_B64);
  take_source(decoder, PTX_B64);
  if (multiply->sparse) {
    take_source(decoder, PTX_B32);
    multiply->sparsity_selector = take_integer(decoder) & UINT8_MAX;
  }
  take_source(decoder, PTX_PRED);
  if (multiply->d.type == PTX_S32) return;
  for (int which = A; which <= B; which++) wgmma->negated[which] = take_integer(decoder) < 0;
  if (element_bits(multiply->a.type) != 16) return;
  for (int which = wgmma->a_in_registers ? B : A; which <= B; which++) wgmma->transposed[which] = take_integer(decoder);
}

Handler *decode_wgmma(Decoder *decoder) {
  Wgmma *wgmma = new_details(decoder, sizeof *wgmma);
  Multiply *multiply = &wgmma->multiply;
  require_modifier(decoder, "mma_async");
  require_whole_warp(decoder);
  multiply->shape = take_shape(decoder);
  multiply->sparse = take_modifier(decoder, "sp");
  take_product_types(decoder, multiply, true);
  if (multiply->d.type == PTX_F64 || !lay_out_fragments(wgmma)) return NULL;
  take_wgmma_operands(decoder, wgmma);
  return run_wgmma;
}
