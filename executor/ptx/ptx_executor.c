// The CPU executor for PTX, behind the common interface.
#include "executor/common/cpu_executor.h"
#include "executor/ptx/async/async.h"
#include "executor/ptx/machine.h"

#include <stdlib.h>

_Static_assert(offsetof(PtxExecutor, memory) == offsetof(CpuExecutor, memory), "it must start as a CpuExecutor");

static RegionTable *memory_of(Executor *executor) { return &((PtxExecutor *)executor)->memory; }

static ExecStatus load(Executor *executor, const Code *code, Module **module) {
  *module = (Module *)parse_module(code->assembly, code->arch, memory_of(executor));
  if (*module) return EXEC_OK;
  return executor_fail(executor, EXEC_UNRESOLVED, "the code is not PTX with .address_size 64");
}

static void unload(Executor *executor, Module *module) {
  (void)executor;
  free_module((PtxModule *)module);
}

static Function *find_kernel(const PtxModule *module, const char *name) {
  const Symbol *symbol = find_symbol(module, name);
  Function *function = symbol ? symbol->function : NULL;
  return function && function->is_kernel && function->body ? function : NULL;
}

static ExecStatus launch(Executor *executor, Module *handle, const Launch *request) {
  PtxModule *module = (PtxModule *)handle;
  Function *kernel = find_kernel(module, request->kernel);
  if (kernel) return launch_kernel((PtxExecutor *)executor, module, kernel, request);
  return executor_fail(executor, EXEC_UNRESOLVED, "there is no kernel %s%s%s", request->kernel,
                       module->error ? "; " : "", module->error ? module->error : "");
}

static bool visit_instructions(Executor *executor, Module *handle, const char *name, InstructionVisitor *visit,
                               void *context) {
  (void)executor;
  PtxModule *module = (PtxModule *)handle;
  Function *kernel = find_kernel(module, name);
  if (!kernel) return false;
  SymbolList symbols = reachable_symbols(module, kernel);
  for (size_t i = 0; i < symbols.count; i++) {
    const Function *function = symbols.items[i]->function;
    if (!function || function->symbol != symbols.items[i]) continue; // an alias is visited under its real name
    for (uint32_t k = 0; k < function->instruction_count; k++) {
      const Instruction *instruction = &function->instructions[k];
      if (instruction->mnemonic) visit(context, instruction->mnemonic, instruction->executed);
    }
  }
  free(symbols.items);
  return true;
}

static ExecStatus encode_tensor_map(Executor *executor, const TensorMap *map, void *encoded) {
  (void)executor;
  encode_ptx_tensor_map(map, encoded);
  return EXEC_OK;
}

static void close_executor(Executor *executor) {
  free_regions(memory_of(executor));
  free_arena(&((PtxExecutor *)executor)->arena);
  free(executor);
}

Executor *open_ptx_executor(void) {
  static const ExecutorOps ops = {.load = load,
                                  .unload = unload,
                                  .allocate = cpu_allocate,
                                  .release = cpu_release,
                                  .copy_in = cpu_copy_in,
                                  .copy_out = cpu_copy_out,
                                  .launch = launch,
                                  .encode_tensor_map = encode_tensor_map,
                                  .close = close_executor,
                                  .visit_instructions = visit_instructions};
  PtxExecutor *executor = allocate_zeroed(1, sizeof *executor);
  executor->base = (Executor){.ops = &ops, .name = "cpu"};
  executor->heap_limit = DEFAULT_HEAP_BYTES;
  return &executor->base;
}
