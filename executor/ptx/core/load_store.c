// ld, ldu and st. There are no caches here, so hints are checked for their spelling and then have no effect.
#include "executor/ptx/core/core.h"
#include "executor/ptx/parse/decoder.h"

enum { MAX_TRANSFER_BYTES = 32 };

// A .b128 value moves as two 64-bit elements.
typedef struct {
  Access access;
  Ordering ordering;
  unsigned element_count, element_bytes;
  bool is_wide;
  bool has_unused_tail;      // which `access` leaves out
  int64_t misaligned_offset; // within a call's parameter; otherwise 0
  void (*gather)(uint64_t *restrict values, uint8_t *const *restrict bytes, size_t offset);
  void (*scatter)(uint8_t *const *bytes, size_t offset, const uint64_t *values, LaneMask);
} Transfer;

#define DEFINE_GATHER(type) \
  static void gather_##type(uint64_t *restrict values, uint8_t *const *restrict bytes, size_t offset) { \
    _Pragma("GCC unroll 8") FOR_ALL_LANES(lane) { \
      type value; \
      memcpy(&value, bytes[lane] + offset, sizeof value); \
      values[lane] = (uint64_t)(int64_t)value; \
    } \
  }
#define DEFINE_MOVERS(bits) \
  DEFINE_GATHER(int##bits##_t) \
  DEFINE_GATHER(uint##bits##_t) \
  static void scatter_##bits(uint8_t *const *bytes, size_t offset, const uint64_t *values, LaneMask lanes) { \
    FOR_LANES(lane, lanes) memcpy(bytes[lane] + offset, &values[lane], bits / 8); \
  }
DEFINE_MOVERS(8)
DEFINE_MOVERS(16)
DEFINE_MOVERS(32)
DEFINE_MOVERS(64)

static PtxOperand element_operand(const Transfer *transfer, const PtxOperand *operands, unsigned element) {
  if (!transfer->is_wide) return operands[element];
  return element ? upper_half(*operands) : *operands;
}

static void pad_loads(size_t used, uint8_t *bytes[WARP_SIZE], uint8_t padded[WARP_SIZE][MAX_TRANSFER_BYTES]) {
  memset(padded, UNINITIALIZED_BYTE, WARP_SIZE * sizeof *padded);
  FOR_ALL_LANES(lane) bytes[lane] = memcpy(padded[lane], bytes[lane], used);
}

static void run_load(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  Row addresses, values;
  uint8_t *bytes[WARP_SIZE], padded[WARP_SIZE][MAX_TRANSFER_BYTES];
  read_addresses(warp, &instruction->operands[transfer->is_wide ? 1 : transfer->element_count], addresses);
  access_lanes(warp, &transfer->access, addresses, bytes);
  if (transfer->has_unused_tail) pad_loads(transfer->access.size, bytes, padded);
  for (unsigned i = 0; i < transfer->element_count; i++) {
    PtxOperand destination = element_operand(transfer, instruction->operands, i);
    transfer->gather(values, bytes, i * transfer->element_bytes);
    write_row(warp, &destination, values);
  }
  if (!transfer->access.strong) return;
  note_polling(warp);
  FOR_LANES(lane, warp->active) order_access(warp, lane, bytes[lane], transfer->ordering, true, false);
}

// One lane at a time, since race detection and spinning threads need to know whether each write changes anything.
static void store_watched(Warp *warp, const Instruction *instruction, uint8_t *const bytes[WARP_SIZE]) {
  const Transfer *transfer = instruction->details;
  FOR_LANES(lane, warp->active) {
    bool changes = false;
    for (unsigned i = 0; i < transfer->element_count; i++) {
      PtxOperand source = element_operand(transfer, instruction->operands + 1, i);
      if (is_sink(source)) continue;
      const uint64_t *values = read_row(warp, &source);
      changes |= memcmp(bytes[lane] + i * transfer->element_bytes, &values[lane], transfer->element_bytes) != 0;
      transfer->scatter(bytes, i * transfer->element_bytes, values, lane_bit[lane]);
    }
    machine_of(warp)->changes += changes;
    check_for_race(warp, &transfer->access, lane_bit[lane], bytes[lane], !changes);
    if (transfer->access.strong) order_access(warp, lane, bytes[lane], transfer->ordering, false, true);
  }
}

static bool reaches_shared_memory(const Warp *warp, Space space, uint8_t *const bytes[WARP_SIZE]) {
  if (space != SPACE_GENERIC) return space == SPACE_SHARED || space == SPACE_CLUSTER;
  if (!races_of(warp)) return false;
  FOR_LANES(lane, warp->active) if (is_shared_memory(warp, bytes[lane])) return true;
  return false;
}

static void run_store(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  Row addresses;
  uint8_t *bytes[WARP_SIZE];
  read_addresses(warp, &instruction->operands[0], addresses);
  access_lanes(warp, &transfer->access, addresses, bytes);
  if (transfer->access.strong || reaches_shared_memory(warp, transfer->access.space, bytes)) {
    store_watched(warp, instruction, bytes);
    return;
  }
  for (unsigned i = 0; i < transfer->element_count; i++) {
    PtxOperand source = element_operand(transfer, instruction->operands + 1, i);
    if (!is_sink(source)) transfer->scatter(bytes, i * transfer->element_bytes, read_row(warp, &source), warp->active);
  }
}

static void run_misaligned(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  warp_fault(warp, ANY_LANE, "misaligned %s of %u bytes at offset %jd of a call's parameter",
             transfer->access.writes ? "write" : "read", transfer->access.size, (intmax_t)transfer->misaligned_offset);
}

unsigned take_vector_length(Decoder *decoder) { return 1U << (1 + take_choice(decoder, "v2|v4|v8", -1)); }

void take_cache_policy(Decoder *decoder) {
  if (take_modifier(decoder, "L2::cache_hint") && operands_left(decoder)) take_source(decoder, PTX_B64);
}

static void choose_movers(Transfer *transfer, bool is_signed) {
#define MOVERS(bits) {{gather_uint##bits##_t, gather_int##bits##_t}, scatter_##bits}
  static const struct {
    void (*gather[2])(uint64_t *restrict, uint8_t *const *restrict, size_t);
    void (*scatter)(uint8_t *const *, size_t, const uint64_t *, LaneMask);
  } movers[] = {MOVERS(8), MOVERS(16), MOVERS(32), MOVERS(64)};
  transfer->gather = movers[__builtin_ctz(transfer->element_bytes)].gather[is_signed];
  transfer->scatter = movers[__builtin_ctz(transfer->element_bytes)].scatter;
}

// ptxas turns a call's parameters into registers, so where one lies does not matter. The offset within it must still
// be aligned, as for any access (PTX ISA 5.4.5): otherwise ptxas may lose bytes.
static void check_parameter_offset(Transfer *transfer, const Term *address) {
  if (!address || !address->symbol || address->symbol->kind != SYMBOL_IN_FRAME) return;
  transfer->access.alignment = 1;
  if (address->offset & (transfer->access.size - 1)) transfer->misaligned_offset = address->offset;
}

static Transfer *take_transfer(Decoder *decoder, bool writes) {
  Transfer *transfer = new_details(decoder, sizeof *transfer);
  transfer->ordering = take_ordering(decoder);
  if (writes ? transfer->ordering.acquires : transfer->ordering.releases) reject(decoder);
  if (transfer->ordering.strong)
    take_modifier(decoder, "mmio");
  else
    transfer->ordering.strong = take_choice(decoder, "weak|volatile", 0) == 1;
  take_choice(decoder, writes ? "wb|cg|cs|wt" : "ca|cg|cs|lu|cv", 0);
  take_choice(decoder, "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate", 0);
  take_choice(decoder, "L2::evict_normal|L2::evict_first|L2::evict_last", 0);

  unsigned count = take_vector_length(decoder);
  PtxType type = take_type(decoder, INTEGER_TYPES(8) | INTEGER_TYPES(16) | INTEGER_TYPES(32) | INTEGER_TYPES(64) |
                                        TYPES(PTX_B128) | TYPES(PTX_F32) | TYPES(PTX_F64));
  transfer->access = (Access){.space = take_space(decoder),
                              .size = count * ptx_type_bits(type) / 8,
                              .writes = writes,
                              .strong = transfer->ordering.strong,
                              .untracked = writes};
  transfer->is_wide = type == PTX_B128;
  transfer->element_count = transfer->is_wide ? 2 : count;
  transfer->element_bytes = transfer->is_wide ? 8 : ptx_type_bits(type) / 8;
  if (transfer->access.size > (transfer->is_wide ? 16 : MAX_TRANSFER_BYTES)) reject(decoder);
  choose_movers(transfer, ptx_type_is_signed(type));

  if (!writes) take_destination_vector(decoder, type, count);
  if (transfer->access.space == SPACE_PARAM) check_parameter_offset(transfer, peek_term(decoder));
  take_address(decoder);
  if (writes && transfer->access.size == MAX_TRANSFER_BYTES)
    take_sparse_source_vector(decoder, type, count);
  else if (writes)
    take_source_vector(decoder, type, count);
  take_cache_policy(decoder);
  return transfer;
}

// A compiler widens an aligned load past the end of its object, and says so with the pragma used_bytes_mask.
static void leave_out_unused_tail(Transfer *transfer, uint32_t used_bytes) {
  Access *access = &transfer->access;
  uint32_t used_size = used_bytes ? 32U - __builtin_clz(used_bytes) : access->size;
  transfer->has_unused_tail = used_size < access->size && !access->strong;
  if (!transfer->has_unused_tail) return;
  if (!access->alignment) access->alignment = access->size;
  access->size = used_size;
}

static Handler *decode_load(Decoder *decoder) {
  Transfer *transfer = take_transfer(decoder, false);
  leave_out_unused_tail(transfer, decoder->state->parser->used_bytes);
  if (transfer->access.space == SPACE_GLOBAL) take_modifier(decoder, "nc");
  take_choice(decoder, "L2::64B|L2::128B|L2::256B", 0);
  return transfer->misaligned_offset ? run_misaligned : run_load;
}

static Handler *decode_store(Decoder *decoder) {
  return take_transfer(decoder, true)->misaligned_offset ? run_misaligned : run_store;
}

const Opcode load_store_opcodes[] = {
    {"ld", decode_load, NULL}, {"ldu", decode_load, NULL}, {"st", decode_store, NULL}, {0}};
