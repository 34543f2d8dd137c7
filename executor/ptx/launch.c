// Checks a launch against what its kernel declares, lays out parameters and shared memory, and runs it.
#include "executor/common/written.h"
#include "executor/ptx/machine.h"

#include <setjmp.h>
#include <stdlib.h>

#define DIMENSIONS(size) (size).x, (size).y, (size).z
#define REFUSE(machine, ...) executor_fail(&(machine)->executor->base, EXEC_FAULT, "invalid launch: " __VA_ARGS__)

static bool same_size(Dim3 a, Dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool fits(Dim3 size, Dim3 limit) {
  return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

static ExecStatus set_block(Machine *machine, const Launch *launch) {
  const Function *kernel = machine->kernel;
  Dim3 block = launch->block;
  if (!fits(launch->grid, (Dim3){INT32_MAX, UINT16_MAX, UINT16_MAX}))
    return REFUSE(machine, "a grid of (%u,%u,%u)", DIMENSIONS(launch->grid));
  if (!fits(block, (Dim3){MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, 64}) || volume(block) > MAX_BLOCK_THREADS)
    return REFUSE(machine, "a block of (%u,%u,%u)", DIMENSIONS(block));
  if (kernel->max_threads.x && volume(block) > volume(kernel->max_threads))
    return REFUSE(machine, "a block of (%u,%u,%u) exceeds .maxntid", DIMENSIONS(block));
  if (kernel->required_threads.x && !same_size(block, kernel->required_threads))
    return REFUSE(machine, "a block of (%u,%u,%u) differs from .reqntid", DIMENSIONS(block));
  machine->grid = launch->grid;
  machine->block = block;
  machine->block_threads = volume(block);
  machine->block_warps = (machine->block_threads + WARP_SIZE - 1) / WARP_SIZE;
  return EXEC_OK;
}

static ExecStatus set_cluster(Machine *machine, const Launch *launch) {
  const Function *kernel = machine->kernel;
  Dim3 cluster = launch->cluster.x ? launch->cluster : kernel->required_cluster, grid = launch->grid;
  machine->explicit_cluster = cluster.x;
  if (!cluster.x && kernel->explicit_cluster) return REFUSE(machine, "the kernel needs a cluster size");
  if (!cluster.x) cluster = (Dim3){1, 1, 1};
  if (kernel->required_cluster.x && !same_size(cluster, kernel->required_cluster))
    return REFUSE(machine, "a cluster of (%u,%u,%u) differs from .reqnctapercluster", DIMENSIONS(cluster));
  if (!fits(cluster, grid) || volume(cluster) > MAX_CLUSTER_BLOCKS ||
      (kernel->max_cluster_size && volume(cluster) > kernel->max_cluster_size) || grid.x % cluster.x ||
      grid.y % cluster.y || grid.z % cluster.z)
    return REFUSE(machine, "a cluster of (%u,%u,%u) in a grid of (%u,%u,%u)", DIMENSIONS(cluster), DIMENSIONS(grid));
  machine->cluster = cluster;
  machine->cluster_blocks = volume(cluster);
  return EXEC_OK;
}

static ExecStatus set_parameters(Machine *machine, const Launch *launch) {
  enum { ALIGNMENT = 256 };
  Parameters parameters = machine->kernel->parameters;
  if (launch->argument_count != parameters.count)
    return REFUSE(machine, "%zu arguments for %zu parameters", launch->argument_count, parameters.count);
  size_t size = machine->kernel->parameter_bytes + 1;
  machine->parameters = aligned_alloc(ALIGNMENT, align_up(size, ALIGNMENT));
  if (!machine->parameters) die("out of memory");
  memset(machine->parameters, UNINITIALIZED_BYTE, size);
  add_region(&machine->executor->memory, machine->parameters, machine->kernel->parameter_bytes, true);
  for (size_t i = 0; i < parameters.count; i++) {
    const Symbol *parameter = &parameters.items[i];
    const Argument *argument = &launch->arguments[i];
    if (argument->size != parameter->size)
      return REFUSE(machine, "argument %zu has %zu bytes, but its parameter has %zu", i, argument->size,
                    (size_t)parameter->size);
    memcpy(machine->parameters + (parameter->place - KERNEL_PARAMETER_START), argument->bytes, argument->size);
  }
  return EXEC_OK;
}

// Static variables come first. All the dynamic ones start where those end.
static ExecStatus set_shared_memory(Machine *machine, const Launch *launch) {
  uint64_t end = SHARED_START, dynamic_alignment = launch->dynamic_shared_bytes ? 16 : 1;
  SymbolList variables = machine->shared_variables;
  for (size_t i = 0; i < variables.count; i++) {
    Symbol *variable = variables.items[i];
    if (!variable->external) {
      variable->place = align_up(end, variable->alignment);
      end = variable->place + variable->size;
    } else if (dynamic_alignment < variable->alignment) {
      dynamic_alignment = variable->alignment;
    }
  }
  end = align_up(end, dynamic_alignment);
  for (size_t i = 0; i < variables.count; i++)
    if (variables.items[i]->external) variables.items[i]->place = end;
  uint64_t size = end + launch->dynamic_shared_bytes - SHARED_START;
  if (size > MAX_SHARED_BYTES) return REFUSE(machine, "%ju bytes of shared memory", (uintmax_t)size);
  machine->dynamic_shared_bytes = launch->dynamic_shared_bytes;
  machine->shared_bytes = size;
  machine->shared_stride = align_up(size, 64);
  return EXEC_OK;
}

// Decodes what the kernel can reach, forgets what an earlier launch executed, and finds the shared variables.
static ExecStatus prepare_code(Machine *machine, Function *kernel) {
  SymbolList symbols = reachable_symbols(machine->module, kernel);
  for (size_t i = 0; i < symbols.count; i++) {
    Function *function = symbols.items[i]->function;
    for (uint32_t k = 0; function && k < function->instruction_count; k++) function->instructions[k].executed = false;
    machine->loads_noncoherently |= function && function->loads_noncoherently;
    if (symbols.items[i]->kind == SYMBOL_SHARED) PUSH(machine->shared_variables, symbols.items[i]);
  }
  free(symbols.items);
  if (!kernel->error) return EXEC_OK;
  return executor_fail(&machine->executor->base, EXEC_UNRESOLVED, "cannot read the kernel: %s", kernel->error);
}

static ExecStatus run_until_failure(Machine *machine) {
  jmp_buf on_failure;
  machine->on_failure = &on_failure;
  if (!setjmp(on_failure)) run_grid(machine);
  machine->on_failure = NULL;
  return machine->status;
}

ExecStatus launch_kernel(PtxExecutor *executor, PtxModule *module, Function *kernel, const Launch *launch) {
  static ExecStatus (*const steps[])(Machine *, const Launch *) = {set_block, set_cluster, set_parameters,
                                                                   set_shared_memory};
  Machine machine = {.executor = executor, .module = module, .kernel = kernel, .steps_left = executor->base.step_limit};
  executor->launch_count++;
  ExecStatus status = prepare_code(&machine, kernel);
  for (size_t i = 0; i < COUNT_OF(steps) && status == EXEC_OK; i++) status = steps[i](&machine, launch);
  if (status == EXEC_OK) status = run_until_failure(&machine);
  free_resident_clusters(&machine);
  if (machine.loads_noncoherently) forget_writes(&executor->memory);
  free_spare_frames(&machine);
  remove_region(&executor->memory, (uintptr_t)machine.parameters);
  free(machine.parameters);
  free(machine.shared_variables.items);
  return status;
}
