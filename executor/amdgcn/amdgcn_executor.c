// The CPU executor for AMDGPU assembly, behind the common interface. It runs the CDNA architectures, and reads any
// other well enough for the code checks.
#include "executor/amdgcn/machine.h"
#include "executor/amdgcn/memory/allocation.h"
#include "executor/amdgcn/parse/text.h"

#include <stdio.h>
#include <stdlib.h>

static ExecStatus load(Executor *executor, const Code *code, Module **module) {
  *module = (Module *)gcn_parse_module((CpuExecutor *)executor, code);
  return *module ? EXEC_OK : executor_fail(executor, EXEC_UNRESOLVED, "the code is not AMDGPU assembly");
}

static void unload(Executor *executor, Module *module) {
  (void)executor;
  gcn_free_module((GcnModule *)module);
}

static Symbol *find_kernel(GcnModule *module, const char *name) {
  Symbol *symbol = map_find(&module->symbols, name, strlen(name));
  return symbol && symbol->kernel && symbol->kind == SYMBOL_CODE && module->code.items[symbol->first].name ? symbol
                                                                                                           : NULL;
}

static ExecStatus launch(Executor *executor, Module *handle, const Launch *request) {
  GcnModule *module = (GcnModule *)handle;
  const Symbol *kernel = find_kernel(module, request->kernel);
  if (!kernel) return executor_fail(executor, EXEC_UNRESOLVED, "there is no kernel %s", request->kernel);
  if (!starts_with(module->arch, "gfx9"))
    return executor_fail(executor, EXEC_INCOMPATIBLE, "the CPU executor does not run %s", module->arch);
  return gcn_launch(module, kernel, request);
}

// The symbol of an operand such as `name@rel32@lo+4`, or NULL.
static Symbol *relocated_symbol(GcnModule *module, const Statement *statement) {
  const char *end = strchr(statement->arguments, '@'), *start = end;
  if (!end) return NULL;
  while (start > statement->arguments && !strchr(", \t", start[-1])) start--;
  return map_find(&module->symbols, start, end - start);
}

static bool starts_divergence(const char *opcode) {
  return starts_with(opcode, "s_and_saveexec") || starts_with(opcode, "v_cmpx_") ||
         same_text(opcode, "s_cbranch_execz");
}

typedef struct {
  const Statement *next;
  bool converged;
} Walk;
typedef VECTOR(Walk) Walks; // innermost last; a chain of calls may be too long for the host's stack

static void enter_function(GcnModule *module, Walks *walks, Symbol *function, bool converged) {
  if (!function || function->kind != SYMBOL_CODE || function->latest_visit == module->visits) return;
  function->latest_visit = module->visits;
  PUSH(*walks, (Walk){&module->code.items[function->first], converged});
}

// An instruction that comes before the kernel first switches lanes off has the modifier `.converged`, so that a case
// can require it of a collective even where nothing runs the code.
static void visit_statement(const GcnModule *module, const Statement *statement, bool converged,
                            InstructionVisitor *visit, void *context) {
  char opcode[64], mnemonic[sizeof opcode + sizeof ".converged"];
  snprintf(opcode, sizeof opcode, "%s", statement->name);
  gcn_cut_encoding(opcode);
  snprintf(mnemonic, sizeof mnemonic, "%s%s", opcode, converged ? ".converged" : "");
  visit(context, mnemonic, module->launches && statement->latest_launch == module->launches);
}

static bool visit_instructions(Executor *executor, Module *handle, const char *name, InstructionVisitor *visit,
                               void *context) {
  (void)executor;
  GcnModule *module = (GcnModule *)handle;
  Symbol *kernel = find_kernel(module, name);
  module->visits++;
  Walks walks = {0};
  for (enter_function(module, &walks, kernel, true); walks.count;) {
    Walk *walk = &walks.items[walks.count - 1];
    const Statement *statement = walk->next++;
    if (!statement->name) {
      walks.count--;
      continue;
    }
    walk->converged &= !starts_divergence(statement->name);
    visit_statement(module, statement, walk->converged, visit, context);
    enter_function(module, &walks, relocated_symbol(module, statement), walk->converged);
  }
  free(walks.items);
  return kernel;
}

static void close_executor(Executor *executor) {
  RegionTable *memory = &((CpuExecutor *)executor)->memory;
  while (memory->regions.count) gcn_release(executor, memory->regions.items[0].start);
  free_regions(memory);
  free(executor);
}

Executor *open_amdgcn_executor(void) {
  static const ExecutorOps ops = {.allocate = gcn_allocate,
                                  .release = gcn_release,
                                  .copy_in = cpu_copy_in,
                                  .copy_out = cpu_copy_out,
                                  .load = load,
                                  .unload = unload,
                                  .launch = launch,
                                  .close = close_executor,
                                  .visit_instructions = visit_instructions};
  CpuExecutor *executor = allocate_zeroed(1, sizeof *executor);
  executor->base = (Executor){.ops = &ops, .name = "cpu"};
  return &executor->base;
}
