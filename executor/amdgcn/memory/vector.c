// The flat_, global_, scratch_ and buffer_ instructions, which differ only in how they form an address.
#include "executor/amdgcn/hazards.h"
#include "executor/amdgcn/memory/access.h"

#include <stdio.h>

typedef struct VectorAccess VectorAccess;
// `base` is the lane's address register, and `scalar` the scalar one.
typedef Place Locate(Wave *, const VectorAccess *, uint64_t base, uint64_t scalar);

struct VectorAccess {
  Transfer transfer;
  Operand address, resource, scalar;
  uint64_t offset;
  Locate *locate;
};

// The wave's scratch is wherever the kernel's prologue has pointed the hardware.
static Place scratch_place(Wave *wave, uint64_t backing, uint64_t offset) {
  if (backing != SCRATCH_BACKING + scratch_offset_of(wave)) gcn_fault(wave, "the base of scratch memory is not set up");
  return (Place){SPACE_SCRATCH, offset};
}

static Place locate_global(Wave *wave, const VectorAccess *access, uint64_t base, uint64_t scalar) {
  (void)wave;
  return (Place){SPACE_GLOBAL, scalar + base + access->offset};
}

// The registers are unsigned and the sum does not wrap, so a negative one lies far out of bounds.
static Place locate_scratch(Wave *wave, const VectorAccess *access, uint64_t base, uint64_t scalar) {
  return scratch_place(wave, scalar_pair(wave, FLAT_SCRATCH), scalar + base + access->offset);
}

// The register alone picks the aperture, before the offset is added.
static Place locate_flat(Wave *wave, const VectorAccess *access, uint64_t base, uint64_t scalar) {
  if (base >> 32 == SHARED_APERTURE >> 32) return (Place){SPACE_LDS, (uint32_t)(base + access->offset)};
  if (base >> 32 == PRIVATE_APERTURE >> 32) return locate_scratch(wave, access, (uint32_t)base, scalar);
  return locate_global(wave, access, base, scalar);
}

// The scalar offset counts the bytes of the whole wave, and the others those of one lane.
static Place locate_buffer(Wave *wave, const VectorAccess *access, uint64_t base, uint64_t scalar) {
  uint64_t backing = gcn_read_scalar(wave, &access->resource) & ones(48);
  if (!(wave->scalars[access->resource.first + 3] & RESOURCE_ADDS_LANE))
    gcn_unresolved(wave->machine->module, "line %u: warpcheck knows no buffer resource but scratch",
                   wave->current->line);
  if (scalar % (LANES * sizeof(uint32_t)))
    gcn_fault(wave, "the scalar offset into scratch is not that of a whole wave");
  return scratch_place(wave, backing, (uint32_t)((uint32_t)scalar / LANES + base + access->offset));
}

static void run_access(Wave *wave, const Instruction *instruction) {
  const VectorAccess *access = instruction->details;
  uint64_t bases[LANES], scalar = gcn_read_scalar(wave, &access->scalar);
  gcn_read_lanes(wave, &access->address, bases);
  Place places[LANES];
  EACH_LANE(lane, active_lanes(wave)) places[lane] = access->locate(wave, access, bases[lane], scalar);
  unsigned queues = gcn_transfer(wave, &access->transfer, places);
  gcn_issue(wave, queues ? queues : 1 << QUEUE_VECTOR, &access->transfer.loaded);
}

// Spellings such as "umin_x2" and "add_f32".
static bool parse_atomic(GcnModule *module, Transfer *transfer, char *name) {
  static const struct Spelling {
    const char *name, *operation;
  } spellings[] = {{"swap", "wrxchg"}, {"cmpswap", "cmpst"}, {"smin", "min"},
                   {"umin", "min"},    {"smax", "max"},      {"umax", "max"}};
  bool is_signed = starts_with(name, "sm");
  ValueType type = is_signed ? I32 : U32;
  if (cut_suffix(name, "_x2")) type = is_signed ? I64 : U64;
  if (cut_suffix(name, "_f32")) type = F32;
  if (cut_suffix(name, "_f64")) type = F64;
  const struct Spelling *spelling;
  FIND_NAMED(spelling, spellings, name);
  return gcn_make_atomic(module, transfer, spelling ? spelling->operation : name, type);
}

// Returns whether an atomic gives back the old value. The others only steer the caches.
static bool take_cache_modifiers(Decoder *decoder) {
  static const char *const others[] = {"slc", "scc", "sc1", "nt"};
  for (size_t i = 0; i < COUNT_OF(others); i++) gcn_take_modifier(decoder, others[i]);
  return gcn_take_modifier(decoder, "glc") || gcn_take_modifier(decoder, "sc0");
}

// A compare-and-swap holds the compared value after the stored one.
static void split_compared(Transfer *transfer) {
  transfer->stored.count /= 2;
  transfer->compared = register_operand(transfer->stored.first + transfer->stored.count, transfer->stored.count);
}

static void take_flat_operands(Decoder *decoder, VectorAccess *access, bool loads, bool stores) {
  if (loads) access->transfer.loaded = *gcn_take_operand(decoder);
  access->address = *gcn_take_operand(decoder);
  if (stores) {
    Operand *stored = gcn_take_operand(decoder);
    if (stored->count > 2) gcn_give_role(stored, WIDE_STORE_READS);
    access->transfer.stored = *stored;
  }
  if (access->locate != locate_flat) access->scalar = *gcn_take_operand(decoder);
}

static void take_buffer_operands(Decoder *decoder, VectorAccess *access, bool loads) {
  *(loads ? &access->transfer.loaded : &access->transfer.stored) = *gcn_take_operand(decoder);
  access->address = *gcn_take_operand(decoder);
  access->resource = *gcn_take_operand(decoder);
  access->scalar = *gcn_take_operand(decoder);
  if (access->resource.count != 4) gcn_reject(decoder, "a resource of that size");
  if (access->address.kind != OPERAND_OFF) gcn_take_modifier(decoder, "offen");
}

Handler *gcn_decode_vector_memory(Decoder *decoder) {
  static const struct {
    const char *prefix;
    Locate *locate;
  } segments[] = {
      {"flat_", locate_flat}, {"global_", locate_global}, {"scratch_", locate_scratch}, {"buffer_", locate_buffer}};
  VectorAccess access = {0};
  const char *rest = decoder->opcode;
  for (size_t i = 0; i < COUNT_OF(segments) && !access.locate; i++)
    if (skip_prefix(&rest, segments[i].prefix)) access.locate = segments[i].locate;
  if (!access.locate) return NULL;

  bool is_buffer = access.locate == locate_buffer;
  bool loads = skip_prefix(&rest, "load_"), stores = !loads && skip_prefix(&rest, "store_");
  bool atomic = !loads && !stores && !is_buffer && skip_prefix(&rest, "atomic_");
  char suffix[32];
  snprintf(suffix, sizeof suffix, "%s", rest);
  Transfer *transfer = &access.transfer;
  transfer->upper_half = stores && cut_suffix(suffix, "_d16_hi");
  if (atomic ? !parse_atomic(decoder->module, transfer, suffix)
             : !(loads || stores) || !gcn_size_transfer(transfer, suffix))
    return NULL;

  bool returns = take_cache_modifiers(decoder) && atomic;
  access.offset = gcn_take_number(decoder, "offset", 0);
  if (is_buffer)
    take_buffer_operands(decoder, &access, loads);
  else
    take_flat_operands(decoder, &access, loads || returns, !loads);
  if (starts_with(suffix, "cmpswap")) split_compared(transfer);
  gcn_check_transfer(decoder, transfer);
  gcn_give_memory_roles(decoder, loads || returns);
  gcn_set_details(decoder, &access, sizeof access);
  return run_access;
}
