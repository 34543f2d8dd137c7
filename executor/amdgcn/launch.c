// Runs a launch: each workgroup in turn, and within one, each wave for a slice of instructions or up to a barrier.
// Whatever goes wrong jumps back to gcn_launch(), which owns all that the launch has allocated.
#include "executor/amdgcn/hazards.h"
#include "executor/common/written.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024, MAX_LDS_BYTES = 64 << 10, MAX_SCRATCH_BYTES = 128 << 10 };
enum { SLICE_INSTRUCTIONS = 4096 }; // so that a wave can wait for another in a loop

void gcn_unresolved(GcnModule *module, const char *format, ...) {
  Executor *executor = &module->executor->base;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(executor->error, sizeof executor->error, format, arguments);
  va_end(arguments);
  longjmp(module->escape, EXEC_UNRESOLVED);
}

void gcn_fault(const Wave *wave, const char *format, ...) {
  const Machine *machine = wave->machine;
  char problem[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  executor_fail(&machine->module->executor->base, EXEC_FAULT, "%s\nin block (%u,%u,%u), wave %u, at line %u: %s %s",
                problem, machine->block.x, machine->block.y, machine->block.z, wave->index, wave->current->line,
                wave->current->name, wave->current->arguments);
  longjmp(machine->module->escape, EXEC_FAULT);
}

// Beyond what the descriptor asks for, a register reads as the first and ignores writes, or is some other register.
static void check_register_counts(const Wave *wave, const Instruction *instruction) {
  const Machine *machine = wave->machine;
  const unsigned given[] = {machine->scalar_count, machine->vector_count, machine->accumulator_count};
  for (const Operand *operand = instruction->operands; operand < instruction->operands + instruction->operand_count;
       operand++) {
    unsigned file = operand->first / FIRST_VECTOR, end = operand->first % FIRST_VECTOR + operand->count;
    bool is_numbered = is_vector(operand) || operand->first < FLAT_SCRATCH;
    if (is_numbered && end > given[file])
      gcn_fault(wave, "%c%u is used, but the kernel's descriptor asks for only %u such registers", "sva"[file], end - 1,
                given[file]);
  }
}

static void run_slice(Wave *wave) {
  GcnModule *module = wave->machine->module;
  for (unsigned left = SLICE_INSTRUCTIONS; left && wave->state == WAVE_RUNNING; left--) {
    if (!--wave->machine->steps_left) gcn_unresolved(module, "the launch has reached its step limit");
    Statement *statement = &module->code.items[wave->next++];
    if (!statement->name) gcn_fault(wave, "the code runs off the end of its function");
    if (!statement->decoded) statement->decoded = gcn_decode(module, statement);
    wave->current = statement;
    if (statement->latest_launch != module->launches) check_register_counts(wave, statement->decoded);
    statement->latest_launch = module->launches;
    gcn_check_wait_states(wave);
    statement->decoded->run(wave, statement->decoded);
  }
}

// Waves that have ended no longer count at a barrier.
static void open_barrier(Machine *machine) {
  SyncPoint barrier = {0};
  for (unsigned i = 0; i < machine->wave_count; i++) race_release(machine->races, (Threads){i, 1}, &barrier);
  for (unsigned i = 0; i < machine->wave_count; i++) {
    if (machine->waves[i].state != WAVE_AT_BARRIER) continue;
    race_acquire(machine->races, (Threads){i, 1}, &barrier);
    machine->waves[i].state = WAVE_RUNNING;
  }
  race_reset(machine->races, &barrier);
}

static void run_waves(Machine *machine) {
  for (unsigned ended = 0; ended < machine->wave_count;) {
    unsigned counts[WAVE_ENDED + 1] = {0};
    for (Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
      run_slice(wave);
      counts[wave->state]++;
    }
    if (counts[WAVE_AT_BARRIER] && !counts[WAVE_RUNNING]) open_barrier(machine);
    ended = counts[WAVE_ENDED];
  }
}

static void forget_races(Machine *machine) {
  if (machine->races) free_race_detector(machine->races);
  machine->races = NULL;
}

static void run_workgroup(Machine *machine) {
  memset(machine->lds, UNINITIALIZED_BYTE, machine->lds_bytes);
  if (machine->lds_bytes && machine->wave_count > 1)
    machine->races = new_race_detector(machine->wave_count, 1, machine->lds_bytes);
  for (unsigned i = 0; i < machine->wave_count; i++) gcn_start_wave(&machine->waves[i]);
  run_waves(machine);
  forget_races(machine);
}

static void allocate_workgroup(Machine *machine) {
  GcnModule *module = machine->module;
  Dim3 block = machine->launch->block;
  uint64_t threads = (uint64_t)block.x * block.y * block.z;
  if (!threads || threads > MAX_THREADS || threads > machine->entry->kernel->max_threads)
    gcn_unresolved(module, "the kernel cannot run in blocks of %ju threads", (uintmax_t)threads);
  machine->lds_bytes =
      gcn_descriptor_field(machine, "group_segment_fixed_size", 0) + machine->launch->dynamic_shared_bytes;
  machine->scratch_bytes = gcn_descriptor_field(machine, "private_segment_fixed_size", 0);
  if (machine->lds_bytes > MAX_LDS_BYTES || machine->scratch_bytes > MAX_SCRATCH_BYTES)
    gcn_unresolved(module, "the kernel needs more LDS or scratch than %s has", module->arch);
  if (gcn_descriptor_field(machine, "uses_dynamic_stack", 0)) machine->scratch_bytes = AMD_DYNAMIC_STACK_BYTES;

  machine->lds = allocate_zeroed(machine->lds_bytes + 1, 1);
  machine->wave_count = (threads + LANES - 1) / LANES;
  machine->waves = allocate_zeroed(machine->wave_count, sizeof(Wave));
  for (unsigned i = 0; i < machine->wave_count; i++) {
    Wave *wave = &machine->waves[i];
    wave->machine = machine;
    wave->index = i;
    wave->scratch = reallocate(NULL, machine->scratch_bytes + 1, LANES);
  }
}

static void count_registers(Machine *machine) {
  enum { SCALAR_BLOCK = 16, NAMED_SCALARS = 6 }; // VCC and its like may be added, and so widen the allocation
  machine->scalar_count =
      align_up(gcn_descriptor_field(machine, "next_free_sgpr", FLAT_SCRATCH) + NAMED_SCALARS, SCALAR_BLOCK);
  bool one_file = has_one_vector_file(machine->module);
  unsigned total = align_up(gcn_descriptor_field(machine, "next_free_vgpr", 0), one_file ? 8 : 4);
  unsigned offset = one_file ? gcn_descriptor_field(machine, "accum_offset", 0) : 0;
  machine->vector_count = one_file ? offset : total;
  machine->accumulator_count = total > offset ? total - offset : 0;
}

static void run_grid(Machine *machine) {
  count_registers(machine);
  allocate_workgroup(machine);
  gcn_place_arguments(machine);
  Dim3 grid = machine->launch->grid, *block = &machine->block;
  for (block->z = 0; block->z < grid.z; block->z++)
    for (block->y = 0; block->y < grid.y; block->y++)
      for (block->x = 0; block->x < grid.x; block->x++) run_workgroup(machine);
}

static ExecStatus try_grid(Machine *machine) {
  switch (setjmp(machine->module->escape)) {
  case EXEC_OK:
    run_grid(machine);
    return EXEC_OK;
  case EXEC_FAULT:
    return EXEC_FAULT;
  default:
    return EXEC_UNRESOLVED;
  }
}

ExecStatus gcn_launch(GcnModule *module, const Symbol *entry, const Launch *launch) {
  Machine machine = {
      .module = module, .entry = entry, .launch = launch, .steps_left = module->executor->base.step_limit};
  module->launches++;
  ExecStatus status = try_grid(&machine);
  gcn_abandon_evaluation(module);
  forget_races(&machine);
  forget_writes(&module->executor->memory);
  remove_region(&module->executor->memory, machine.arguments);
  remove_region(&module->executor->memory, machine.packet);
  for (unsigned i = 0; i < machine.wave_count; i++) free(machine.waves[i].scratch);
  free(machine.waves);
  free(machine.lds);
  return status;
}
