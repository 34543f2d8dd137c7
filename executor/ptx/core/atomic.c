// atom and red. Lanes take their turns from the lowest to the highest.
#include "executor/ptx/core/core.h"
#include "executor/ptx/core/reduction.h"

enum { MAX_ELEMENTS = 8 };

// A .b128 value counts as two 64-bit elements.
typedef struct {
  Access access;
  Ordering ordering;
  Reduction reduction;
  PtxType type;
  bool compares, returns, is_wide;
  unsigned element_count, element_bytes;
  unsigned operands_in_value;
} Atomic;

// One element of the value that starts at `operands`.
static PtxOperand element_of(const Atomic *atomic, const PtxOperand *operands, unsigned element) {
  return atomic->is_wide && element ? upper_half(*operands) : operands[atomic->is_wide ? 0 : element];
}

static uint64_t read_element(const Warp *warp, const Atomic *atomic, const PtxOperand *operands, unsigned element,
                             int lane) {
  PtxOperand operand = element_of(atomic, operands, element);
  return read_row(warp, &operand)[lane] & low_bits_mask(8 * atomic->element_bytes);
}

// Leaves the old elements in `old`, and returns whether memory changed.
static bool update(Warp *warp, const Atomic *atomic, const PtxOperand *sources, int lane, uint8_t *bytes, Row *old) {
  bool proceeds = true, changed = false;
  for (unsigned i = 0; i < atomic->element_count; i++) {
    memcpy(&old[i][lane], bytes + i * atomic->element_bytes, atomic->element_bytes);
    if (atomic->compares) proceeds &= old[i][lane] == read_element(warp, atomic, sources, i, lane);
  }
  for (unsigned i = 0; proceeds && i < atomic->element_count; i++) {
    uint64_t operand = read_element(warp, atomic, sources + atomic->compares, i, lane);
    uint64_t value =
        reduce_pair(atomic->reduction, atomic->type, old[i][lane], operand, !is_shared_memory(warp, bytes));
    memcpy(bytes + i * atomic->element_bytes, &value, atomic->element_bytes);
    changed |= value != old[i][lane];
  }
  return changed;
}

static void run_atomic(Warp *warp, const Instruction *instruction) {
  const Atomic *atomic = instruction->details;
  const PtxOperand *address = instruction->operands + (atomic->returns ? atomic->operands_in_value : 0);
  Row addresses, old[MAX_ELEMENTS];
  uint8_t *bytes[WARP_SIZE];
  memset(old, 0, atomic->element_count * sizeof(Row));
  read_addresses(warp, address, addresses);
  access_lanes(warp, &atomic->access, addresses, bytes);
  FOR_LANES(lane, warp->active) {
    if (atomic->access.space == SPACE_GENERIC && space_of_generic(warp, addresses[lane]) == SPACE_LOCAL)
      warp_fault(warp, lane, "atomic operation on local memory");
    if (atomic->operands_in_value > 1 && is_shared_memory(warp, bytes[lane]))
      warp_fault(warp, lane, "atomic operation on a vector in shared memory");
    check_for_race(warp, &atomic->access, lane_bit[lane], bytes[lane], false);
    if (update(warp, atomic, address + 1, lane, bytes[lane], old))
      machine_of(warp)->changes++;
    else
      note_polling(warp);
    order_access(warp, lane, bytes[lane], atomic->ordering, atomic->returns, true);
  }
  for (unsigned i = 0; atomic->returns && i < atomic->element_count; i++) {
    PtxOperand destination = element_of(atomic, instruction->operands, i);
    write_row(warp, &destination, old[i]);
  }
}

#define HALF_TYPES (TYPES(PTX_F16) | TYPES(PTX_F16X2) | TYPES(PTX_BF16) | TYPES(PTX_BF16X2))

static PtxTypeSet allowed_types(const Atomic *atomic) {
  PtxTypeSet integers = INTEGER_TYPES(32) | INTEGER_TYPES(64);
  if (atomic->reduction == REDUCE_EXCHANGE) return integers | TYPES(PTX_B128) | (atomic->compares ? TYPES(PTX_B16) : 0);
  if (atomic->reduction == REDUCE_ADD) return integers | HALF_TYPES | TYPES(PTX_F32) | TYPES(PTX_F64);
  return atomic->reduction == REDUCE_MIN || atomic->reduction == REDUCE_MAX ? integers | HALF_TYPES : integers;
}

static Handler *decode_atomic(Decoder *decoder, bool returns) {
  Atomic *atomic = new_details(decoder, sizeof *atomic);
  atomic->returns = returns;
  atomic->ordering = take_ordering(decoder);
  atomic->compares = take_modifier(decoder, "cas");
  atomic->reduction = atomic->compares ? REDUCE_EXCHANGE : require_choice(decoder, REDUCTION_NAMES);
  PtxType type = take_type(decoder, allowed_types(atomic));
  if (TYPES(type) & HALF_TYPES) require_modifier(decoder, "noftz");
  unsigned count = atomic->operands_in_value = take_vector_length(decoder);
  Space space = take_space(decoder);
  if (space > SPACE_CLUSTER || (atomic->reduction == REDUCE_EXCHANGE && (count > 1 || !returns))) return NULL;

  atomic->is_wide = type == PTX_B128;
  atomic->type = atomic->is_wide ? PTX_B64 : type;
  atomic->element_count = atomic->is_wide ? 2 : count;
  atomic->element_bytes = ptx_type_bits(atomic->type) / 8;
  atomic->access = (Access){.space = space,
                            .size = atomic->element_count * atomic->element_bytes,
                            .writes = true,
                            .strong = true,
                            .compares = atomic->compares,
                            .untracked = true};
  if (returns) take_destination_vector(decoder, type, count);
  take_address(decoder);
  take_source_vector(decoder, type, count);
  if (atomic->compares) take_source(decoder, type);
  take_cache_policy(decoder);
  return run_atomic;
}

static Handler *decode_atom(Decoder *decoder) { return decode_atomic(decoder, true); }
static Handler *decode_red(Decoder *decoder) { return decode_atomic(decoder, false); }

const Opcode atomic_opcodes[] = {{"atom", decode_atom, NULL}, {"red", decode_red, NULL}, {0}};
