// ld, ldu and st. There are no caches here, so hints are checked for their spelling and then have no effect.
#include "executor/ptx/core/core.h"
#include "executor/ptx/core/movers.h"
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
  const Movers *movers;
} Transfer;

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
    transfer->movers->gather(values, bytes, i * transfer->element_bytes);
    write_row(warp, &destination, values);
  }
  if (!transfer->access.strong) return;
  note_polling(warp);
  FOR_LANES(lane, warp->active) order_access(warp, lane, bytes[lane], transfer->ordering, true, false);
}

static inline bool load_evenly(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  EvenBytes even = access_evenly(warp, &transfer->access, &instruction->operands[transfer->element_count]);
  for (unsigned i = 0; even.first && i < transfer->element_count; i++)
    transfer->movers->read_evenly(warp, &instruction->operands[i], even.first + i * transfer->element_bytes, even.step);
  return even.first;
}

static void run_plain_load(Warp *warp, const Instruction *instruction) {
  if (!load_evenly(warp, instruction)) run_load(warp, instruction);
}

// Of one element.
static void run_plain_global_load(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  if (warp->active != ALL_LANES || !load_evenly(warp, instruction))
    transfer->movers->load_global(warp, &transfer->access, instruction->operands);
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
      transfer->movers->scatter(bytes, i * transfer->element_bytes, values, lane_bit[lane]);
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
    if (!is_sink(source))
      transfer->movers->scatter(bytes, i * transfer->element_bytes, read_row(warp, &source), warp->active);
  }
}

static void run_plain_store(Warp *warp, const Instruction *instruction) {
  const Transfer *transfer = instruction->details;
  EvenBytes even = access_evenly(warp, &transfer->access, &instruction->operands[0]);
  if (!even.first || is_shared_memory(warp, even.first)) {
    run_store(warp, instruction);
    return;
  }
  for (unsigned i = 0; i < transfer->element_count; i++)
    transfer->movers->write_evenly(even.first + i * transfer->element_bytes, even.step,
                                   read_row(warp, &instruction->operands[1 + i]), warp->active);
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
  transfer->movers = movers_for(transfer->element_bytes, ptx_type_is_signed(type));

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

// It orders nothing, and moves each of its elements whole to or from a row of its own.
static bool is_plain(const Transfer *transfer) {
  return !transfer->access.strong && !transfer->is_wide && !transfer->has_unused_tail &&
         transfer->access.size < MAX_TRANSFER_BYTES;
}

static Handler *decode_load(Decoder *decoder) {
  Transfer *transfer = take_transfer(decoder, false);
  leave_out_unused_tail(transfer, decoder->state->parser->used_bytes);
  transfer->access.noncoherent = transfer->access.space == SPACE_GLOBAL && take_modifier(decoder, "nc");
  decoder->state->parser->function->loads_noncoherently |= transfer->access.noncoherent;
  take_choice(decoder, "L2::64B|L2::128B|L2::256B", 0);
  if (transfer->misaligned_offset) return run_misaligned;
  if (!is_plain(transfer)) return run_load;
  bool is_one_global = transfer->access.space == SPACE_GLOBAL && transfer->element_count == 1;
  return is_one_global && decoder->state->operands[1].bits == 64 ? run_plain_global_load : run_plain_load;
}

static Handler *decode_store(Decoder *decoder) {
  const Transfer *transfer = take_transfer(decoder, true);
  if (transfer->misaligned_offset) return run_misaligned;
  return is_plain(transfer) && transfer->access.space != SPACE_SHARED ? run_plain_store : run_store;
}

const Opcode load_store_opcodes[] = {
    {"ld", decode_load, NULL}, {"ldu", decode_load, NULL}, {"st", decode_store, NULL}, {0}};
