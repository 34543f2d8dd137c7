// Instructions that make, convert and test addresses: cvta, isspacep, mapa, getctarank, and the stack's.
#include "executor/ptx/core/core.h"

// It also becomes the instruction's `details`.
static Space keep_space(Decoder *decoder) {
  Space *space = new_details(decoder, sizeof *space);
  return *space = take_space(decoder);
}

// The space and type, the destination, and the address.
static Space take_conversion(Decoder *decoder) {
  PtxType type = take_type(decoder, ADDRESS_TYPES);
  take_destination(decoder, type);
  take_source(decoder, type);
  return keep_space(decoder);
}

// .param means the kernel's parameters. The address of a function's is a local one.
VECTORIZED static void run_to_generic(Warp *warp, const Instruction *instruction) {
  Space space = *(const Space *)instruction->details;
  const uint64_t *addresses = read_row(warp, &instruction->operands[1]);
  uint64_t base = -from_generic(warp, space, 0), mask = space == SPACE_GLOBAL ? UINT64_MAX : UINT32_MAX;
  WRITE_LANES(warp, &instruction->operands[0], lane, base + (addresses[lane] & mask));
}

VECTORIZED static void run_from_generic(Warp *warp, const Instruction *instruction) {
  Space space = *(const Space *)instruction->details;
  const uint64_t *addresses = read_row(warp, &instruction->operands[1]);
  uint64_t base = -from_generic(warp, space, 0);
  WRITE_LANES(warp, &instruction->operands[0], lane, addresses[lane] - base);
}

static Handler *decode_cvta(Decoder *decoder) {
  bool to_space = take_modifier(decoder, "to");
  if (take_conversion(decoder) == SPACE_GENERIC) return NULL;
  return to_space ? run_from_generic : run_to_generic;
}

// A kernel's parameters count as global too, as the manual has it; constants do not.
static bool is_in_space(const Warp *warp, Space space, uint64_t address) {
  const Machine *machine = machine_of(warp);
  if (space == SPACE_PARAM) return address - (uintptr_t)machine->parameters < machine->kernel->parameter_bytes;
  if (from_generic(warp, SPACE_CONST, address) < machine->module->const_bytes) return space == SPACE_CONST;
  Space found = space_of_generic(warp, address);
  return found == space || (found == SPACE_SHARED && space == SPACE_CLUSTER);
}

static void run_isspacep(Warp *warp, const Instruction *instruction) {
  Space space = *(const Space *)instruction->details;
  const uint64_t *addresses = read_row(warp, &instruction->operands[1]);
  LaneMask inside = 0;
  FOR_LANES(lane, warp->active) inside |= is_in_space(warp, space, addresses[lane]) ? lane_bit[lane] : 0;
  write_predicate(warp, &instruction->operands[0], inside);
}

static Handler *decode_isspacep(Decoder *decoder) {
  take_destination(decoder, PTX_PRED);
  take_source(decoder, PTX_U64);
  return keep_space(decoder) == SPACE_GENERIC ? NULL : run_isspacep;
}

#define RANK_FIELD (UINT64_C(0xff) << SHARED_RANK_SHIFT)

static void run_mapa(Warp *warp, const Instruction *instruction) {
  const uint64_t *addresses = read_row(warp, &instruction->operands[1]);
  const uint64_t *ranks = read_row(warp, &instruction->operands[2]);
  // A rank outside the cluster is harmless until the address is used, and then out of bounds.
  WRITE_LANES(
      warp, &instruction->operands[0], lane,
      (addresses[lane] & ~RANK_FIELD) |
          ((uint32_t)ranks[lane] < MAX_CLUSTER_BLOCKS ? ranks[lane] << SHARED_RANK_SHIFT & RANK_FIELD : RANK_FIELD));
}

static Handler *decode_mapa(Decoder *decoder) {
  Space space = take_conversion(decoder);
  take_source(decoder, PTX_U32);
  return space == SPACE_GENERIC || space == SPACE_CLUSTER ? run_mapa : NULL;
}

static void run_getctarank(Warp *warp, const Instruction *instruction) {
  const uint64_t *addresses = read_row(warp, &instruction->operands[1]);
  WRITE_LANES(warp, &instruction->operands[0], lane, (addresses[lane] & RANK_FIELD) >> SHARED_RANK_SHIFT);
}

static Handler *decode_getctarank(Decoder *decoder) {
  Space space = take_conversion(decoder);
  return space == SPACE_GENERIC || space == SPACE_CLUSTER ? run_getctarank : NULL;
}

typedef struct {
  uint64_t size_mask, alignment;
} AllocaForm;

static void run_alloca(Warp *warp, const Instruction *instruction) {
  const AllocaForm *form = instruction->details;
  const uint64_t *sizes = read_row(warp, &instruction->operands[1]);
  WarpState *state = warp->state;
  Row addresses = {0};
  FOR_LANES(lane, warp->active) {
    uint64_t start = align_up(state->alloca_bytes[lane], form->alignment), size = sizes[lane] & form->size_mask;
    if (size > MAX_LOCAL_BYTES || start + size > MAX_LOCAL_BYTES)
      warp_fault(warp, lane, "stack overflow: alloca of %ju bytes", (uintmax_t)size);
    grow_lane_memory(warp, &state->alloca_memory, start + size + 1);
    memset(state->alloca_memory.bytes + (size_t)lane * state->alloca_memory.stride + start, UNINITIALIZED_BYTE, size);
    state->alloca_bytes[lane] = start + size;
    addresses[lane] = ALLOCA_START + start;
  }
  write_row(warp, &instruction->operands[0], addresses);
}

static Handler *decode_alloca(Decoder *decoder) {
  PtxType type = take_type(decoder, ADDRESS_TYPES);
  take_destination(decoder, type);
  take_source(decoder, type);
  uint64_t alignment = operands_left(decoder) ? take_integer(decoder) : 0;
  if (alignment & (alignment - 1) || alignment > MAX_LOCAL_BYTES) return NULL;
  AllocaForm *form = new_details(decoder, sizeof *form);
  *form = (AllocaForm){low_bits_mask(ptx_type_bits(type)), alignment < 8 ? 8 : alignment};
  return run_alloca;
}

static void run_stacksave(Warp *warp, const Instruction *instruction) {
  WRITE_LANES(warp, &instruction->operands[0], lane, ALLOCA_START + warp->state->alloca_bytes[lane]);
}

static Handler *decode_stacksave(Decoder *decoder) {
  take_destination(decoder, take_type(decoder, ADDRESS_TYPES));
  return run_stacksave;
}

static void run_stackrestore(Warp *warp, const Instruction *instruction) {
  const uint64_t *addresses = read_row(warp, &instruction->operands[0]);
  WarpState *state = warp->state;
  FOR_LANES(lane, warp->active) {
    uint32_t used = addresses[lane] - ALLOCA_START;
    if (used > state->alloca_bytes[lane] || used < state->running.frame->callers_alloca_bytes[lane])
      warp_fault(warp, lane, "stackrestore of an address that is no longer, or never was, this function's stack top");
    state->alloca_bytes[lane] = used;
  }
}

static Handler *decode_stackrestore(Decoder *decoder) {
  take_source(decoder, take_type(decoder, ADDRESS_TYPES));
  return run_stackrestore;
}

const Opcode address_opcodes[] = {
    {"cvta", decode_cvta, NULL},
    {"isspacep", decode_isspacep, NULL},
    {"mapa", decode_mapa, NULL},
    {"getctarank", decode_getctarank, NULL},
    {"alloca", decode_alloca, NULL},
    {"stacksave", decode_stacksave, NULL},
    {"stackrestore", decode_stackrestore, NULL},
    {0},
};
