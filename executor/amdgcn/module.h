// A file of AMDGPU assembly, split into statements. Loading only indexes the text. An instruction is decoded when it
// first runs and a variable is laid out when it is first named, so what warpcheck lacks costs only the kernels that
// need it.
#pragma once

#include "executor/common/arena.h"
#include "executor/common/cpu_executor.h"

#include <setjmp.h>
#include <string.h>

// Each instruction counts as 8 bytes, which is the size of those that the compiler's PC-relative sequences step over.
enum { INSTRUCTION_BYTES = 8 };
#define CODE_BASE (UINT64_C(3) << 48)

// An instruction, a data directive or a field of a kernel descriptor. One with no name ends a function or variable.
typedef struct {
  const char *name, *arguments;
  uint32_t line;
  uint32_t function;      // an instruction's, counted through the file
  uint32_t latest_launch; // in which it ran
  const struct Instruction *decoded;
} Statement;

typedef VECTOR(Statement) Statements;

typedef struct {
  const char *kind; // such as "global_buffer" or "hidden_group_size_x"
  size_t offset, size;
} KernelArgument;

typedef struct {
  Statements descriptor;
  VECTOR(KernelArgument) arguments;
  uint64_t max_threads;
} Kernel;

typedef enum { SYMBOL_UNDEFINED, SYMBOL_CODE, SYMBOL_DATA, SYMBOL_EXPRESSION } SymbolKind;

typedef struct {
  const char *name;
  SymbolKind kind;
  size_t first;           // of its statements, in the module's code or data
  const char *expression; // NULL once it has given `value`
  uint64_t value;
  DeviceAddress address, table_entry; // of the variable, and of a pointer to the symbol; 0 until needed
  Kernel *kernel;
  uint32_t latest_visit;
} Symbol;

typedef struct {
  CpuExecutor *executor;
  const char *arch;
  Arena arena;
  Statements code, data;
  Map symbols, forms;
  VECTOR(Kernel *) kernels;
  VECTOR(DeviceAddress) regions;
  uint32_t functions, launches, visits;
  unsigned expression_depth;
  VECTOR(Symbol *) unfinished; // the variables laid out since the last time that none was in the making
  jmp_buf escape;              // to the launch in hand, with an ExecStatus
} GcnModule;

// NULL if the text is not AMDGPU assembly.
GcnModule *gcn_parse_module(CpuExecutor *, const Code *);
void gcn_free_module(GcnModule *);
// Reads the YAML at `*rest`, up to .end_amdgpu_metadata. Returns how many lines that took.
uint32_t gcn_parse_metadata(GcnModule *, char **rest);

// Makes an undefined symbol if there is none. The same goes for the symbol's kernel.
Symbol *gcn_symbol(GcnModule *, const char *name, size_t length);
Kernel *gcn_kernel(GcnModule *, const char *name);
size_t gcn_symbol_length(const char *text);
// Leaves v_add_u32 of v_add_u32_e64.
void gcn_cut_encoding(char *opcode);

// These are for use during a launch, which they end where they cannot go on.
_Noreturn void gcn_unresolved(GcnModule *, const char *format, ...) PRINTF_LIKE(2, 3);
uint64_t gcn_evaluate(GcnModule *, const char *expression);
uint64_t gcn_variable_address(GcnModule *, Symbol *);
// Undoes what a launch left half evaluated when it ended.
void gcn_abandon_evaluation(GcnModule *);
// Such as `name@rel32@lo+4`, in a literal at `place`.
uint32_t gcn_relocate(GcnModule *, const char *expression, uint64_t place);

// gfx908 has a file of its own for the accumulation registers. Its successors put them after the other vector
// registers.
static inline bool has_one_vector_file(const GcnModule *module) { return strcmp(module->arch, "gfx908") != 0; }

// Functions lie 4 GiB apart, so that both halves of a call's offset matter.
static inline uint64_t code_address(const GcnModule *module, size_t index) {
  return CODE_BASE + ((uint64_t)module->code.items[index].function << 32) + index * INSTRUCTION_BYTES;
}
