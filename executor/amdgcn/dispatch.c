// What the runtime and the hardware set up before a kernel starts, as LLVM's "User Guide for AMDGPU Backend" gives it:
// the argument segment, the dispatch packet, and the registers that the kernel descriptor asks for. The rest is poison.
#include "executor/amdgcn/machine.h"
#include "executor/amdgcn/parse/text.h"

enum { MAX_USER_SCALARS = 16 };
enum { SEGMENT_PADDING = MAX_USER_SCALARS * sizeof(uint32_t) }; // a load or a preload may pass the last argument
enum { THREAD_INDEX_BITS = 10 };

typedef struct {
  uint16_t header, dimensions, block[3], reserved;
  uint32_t threads[3], scratch_bytes, lds_bytes;
  uint64_t kernel, arguments, unused[2];
} DispatchPacket;

uint64_t gcn_descriptor_field(const Machine *machine, const char *name, uint64_t otherwise) {
  const Statements *fields = &machine->entry->kernel->descriptor;
  for (size_t i = 0; i < fields->count; i++) {
    const char *field = fields->items[i].name;
    if (skip_prefix(&field, ".amdhsa_") && same_text(field, name))
      return gcn_evaluate(machine->module, fields->items[i].arguments);
  }
  return otherwise;
}

static uint64_t hidden_argument(const Launch *launch, const char *kind) {
  const struct Hidden {
    const char *name;
    uint64_t value;
  } known[] = {
      {"block_count_x", launch->grid.x},
      {"block_count_y", launch->grid.y},
      {"block_count_z", launch->grid.z},
      {"group_size_x", launch->block.x},
      {"group_size_y", launch->block.y},
      {"group_size_z", launch->block.z},
      {"grid_dims", 3},
      {"dynamic_lds_size", launch->dynamic_shared_bytes},
  };
  const struct Hidden *found;
  FIND_NAMED(found, known, kind);
  return found ? found->value : 0;
}

static DeviceAddress allocate_segment(Machine *machine, size_t size) {
  DeviceAddress address = allocate_region(&machine->module->executor->memory, size + SEGMENT_PADDING, 0);
  if (!address) gcn_unresolved(machine->module, NO_ROOM_FOR(size));
  return address;
}

static void fill_segment(Machine *machine, size_t segment_bytes) {
  const Kernel *kernel = machine->entry->kernel;
  const Launch *launch = machine->launch;
  size_t given = 0;
  for (size_t i = 0; i < kernel->arguments.count; i++) {
    const KernelArgument *place = &kernel->arguments.items[i];
    if (place->size > segment_bytes || place->offset > segment_bytes - place->size)
      gcn_unresolved(machine->module, "argument %zu lies outside the argument segment", i);
    uint8_t *to = host_bytes(machine->arguments) + place->offset;
    const char *kind = place->kind;
    if (skip_prefix(&kind, "hidden_")) {
      uint64_t value = hidden_argument(launch, kind);
      memcpy(to, &value, place->size < sizeof value ? place->size : sizeof value);
      continue;
    }
    if (given == launch->argument_count || launch->arguments[given].size != place->size)
      gcn_unresolved(machine->module, "the launch does not give the %zu bytes of argument %zu", place->size, given);
    memcpy(to, launch->arguments[given++].bytes, place->size);
  }
  if (given != launch->argument_count)
    gcn_unresolved(machine->module, "the kernel takes %zu arguments, not %zu", given, launch->argument_count);
}

void gcn_place_arguments(Machine *machine) {
  size_t segment_bytes = gcn_descriptor_field(machine, "kernarg_size", 0);
  if (segment_bytes > MAX_AMD_ARGUMENT_BYTES)
    gcn_unresolved(machine->module, "more than %d bytes of arguments" OUR_LIMIT, MAX_AMD_ARGUMENT_BYTES);
  machine->arguments = allocate_segment(machine, segment_bytes);
  fill_segment(machine, segment_bytes);

  Dim3 grid = machine->launch->grid, block = machine->launch->block;
  DispatchPacket packet = {.dimensions = 3,
                           .block = {block.x, block.y, block.z},
                           .threads = {grid.x * block.x, grid.y * block.y, grid.z * block.z},
                           .scratch_bytes = machine->scratch_bytes,
                           .lds_bytes = machine->lds_bytes,
                           .arguments = machine->arguments};
  machine->packet = allocate_segment(machine, sizeof packet);
  memcpy(host_bytes(machine->packet), &packet, sizeof packet);
}

typedef struct {
  const char *field;
  bool by_default;
  unsigned words;
  uint64_t values[2];
} Preload;

static unsigned preload(Wave *wave, unsigned next, const Preload *preloads, size_t count) {
  for (const Preload *each = preloads; each < preloads + count; each++) {
    if (!gcn_descriptor_field(wave->machine, each->field, each->by_default)) continue;
    memcpy(&wave->scalars[next], each->values, each->words * sizeof(uint32_t));
    next += each->words;
  }
  return next;
}

// The hardware then skips a prologue that is meant for older firmware. That loads the same arguments, or is a trap.
static unsigned preload_arguments(Wave *wave, unsigned next) {
  const Machine *machine = wave->machine;
  uint64_t words = gcn_descriptor_field(machine, "user_sgpr_kernarg_preload_length", 0);
  uint64_t first = gcn_descriptor_field(machine, "user_sgpr_kernarg_preload_offset", 0);
  if (!words) return next;
  if (words > MAX_USER_SCALARS || first > gcn_descriptor_field(machine, "kernarg_size", 0) / sizeof(uint32_t))
    gcn_unresolved(machine->module, "the kernel preloads more arguments than it can");
  memcpy(&wave->scalars[next], host_bytes(machine->arguments) + first * sizeof(uint32_t), words * sizeof(uint32_t));
  wave->next += same_text(machine->module->code.items[wave->next].name, "s_trap");
  return next + words;
}

static void set_up_scalars(Wave *wave) {
  const Machine *machine = wave->machine;
  const Preload user[] = {
      {"user_sgpr_private_segment_buffer", false, 4, {SCRATCH_BACKING, (uint64_t)RESOURCE_ADDS_LANE << 32}},
      {"user_sgpr_dispatch_ptr", false, 2, {machine->packet}},
      {"user_sgpr_queue_ptr", false, 2, {0}},
      {"user_sgpr_kernarg_segment_ptr", false, 2, {machine->arguments}},
      {"user_sgpr_dispatch_id", false, 2, {0}},
      {"user_sgpr_flat_scratch_init", false, 2, {SCRATCH_BACKING}},
      {"user_sgpr_private_segment_size", false, 1, {machine->scratch_bytes}},
  };
  const Preload system[] = {
      {"system_sgpr_workgroup_id_x", true, 1, {machine->block.x}},
      {"system_sgpr_workgroup_id_y", false, 1, {machine->block.y}},
      {"system_sgpr_workgroup_id_z", false, 1, {machine->block.z}},
      {"system_sgpr_workgroup_info", false, 1, {UNINITIALIZED_BITS}},
      {"system_sgpr_private_segment_wavefront_offset", false, 1, {scratch_offset_of(wave)}},
  };
  unsigned filled = preload_arguments(wave, preload(wave, 0, user, COUNT_OF(user)));
  uint64_t user_count = gcn_descriptor_field(machine, "user_sgpr_count", filled);
  if (user_count > MAX_USER_SCALARS) gcn_unresolved(machine->module, "the kernel asks for too many user SGPRs");
  preload(wave, user_count, system, COUNT_OF(system));
  if (gcn_descriptor_field(machine, "enable_private_segment", 0)) // on gfx942, the hardware sets it
    set_scalar_pair(wave, FLAT_SCRATCH, SCRATCH_BACKING + scratch_offset_of(wave));
  wave->scalars[SCC] = 0;
}

// gfx908 has a register for each coordinate of a thread. Its successors pack them into v0.
static void set_up_lanes(Wave *wave) {
  const Machine *machine = wave->machine;
  Dim3 block = machine->launch->block;
  uint64_t last_axis = gcn_descriptor_field(machine, "system_vgpr_workitem_id", 0);
  bool packed = !same_text(machine->module->arch, "gfx908");
  LaneMask lanes = 0;
  for (unsigned lane = 0, thread = wave->index * LANES; lane < LANES && thread < block.x * block.y * block.z;
       lane++, thread++) {
    const unsigned coordinates[] = {thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
    wave->vectors[0][lane] = coordinates[0];
    for (unsigned axis = 1; axis <= last_axis && axis < COUNT_OF(coordinates); axis++) {
      if (packed)
        wave->vectors[0][lane] |= coordinates[axis] << axis * THREAD_INDEX_BITS;
      else
        wave->vectors[axis][lane] = coordinates[axis];
    }
    lanes |= UINT64_C(1) << lane;
  }
  set_scalar_pair(wave, EXEC, lanes);
}

static uint32_t first_mode(const Machine *machine) {
  return gcn_descriptor_field(machine, "float_round_mode_32", 0) |
         gcn_descriptor_field(machine, "float_round_mode_16_64", 0) << 2 |
         gcn_descriptor_field(machine, "float_denorm_mode_32", 0) << 4 |
         gcn_descriptor_field(machine, "float_denorm_mode_16_64", 3) << 6 |
         gcn_descriptor_field(machine, "dx10_clamp", 1) * MODE_CLAMPS_NAN |
         gcn_descriptor_field(machine, "ieee_mode", 1) * MODE_IEEE |
         gcn_descriptor_field(machine, "fp16_overflow", 0) * MODE_SATURATES_F16;
}

void gcn_start_wave(Wave *wave) {
  const Machine *machine = wave->machine;
  memset(wave->scalars, UNINITIALIZED_BYTE, sizeof wave->scalars);
  memset(wave->vectors, UNINITIALIZED_BYTE, sizeof wave->vectors);
  memcpy(wave->ended, wave->issued, sizeof wave->ended);
  wave->state = WAVE_RUNNING;
  wave->next = machine->entry->first;
  wave->indexes = false;
  wave->scratch_in_use = 0;
  gcn_set_mode(wave, first_mode(machine));
  set_up_scalars(wave);
  set_up_lanes(wave);
}
