// A loaded PTX file. Loading reads only the declarations and places the variables. A function's body is decoded
// when a kernel that can reach it is first used, so a body that is malformed costs only those kernels.
#pragma once

#include "executor/common/arena.h"
#include "executor/common/memory.h"
#include "executor/ptx/decode.h"

enum {
  MAX_LOCAL_BYTES = 512 << 10,  // for one thread
  MAX_CONST_BYTES = 128 << 10,  // in one module
  MAX_PARAMETER_BYTES = 32764,  // of one kernel
  MAX_SHARED_BYTES = 227 << 10, // for one block
};

// Addresses within the state spaces. A device function's parameters lie in local memory, so an address in .param
// is a local one unless it is among the kernel's.
enum {
  LOCAL_START = 0x108, // where a frame with the usual alignment starts
  ALLOCA_START = 0x800000,
  SHARED_START = 0x400,
  SHARED_RANK_SHIFT = 24, // a shared address holds its block's rank in the cluster
  KERNEL_PARAMETER_START = 0x40000000,
  FUNCTION_START = 0x70000000,
  FUNCTION_SPACING = 16,
};

// Rows that every frame has.
enum { FRAME_ADDRESS_ROW, SINK_ROW, FIRST_FREE_ROW = SINK_ROW + 2 };

typedef struct {
  const char *start;
  size_t length;
} Text;

// For "%.*s".
#define TEXT_ARGUMENTS(text) (int)(text).length, (text).start

static inline bool text_is(Text text, const char *string) {
  return text.length == strlen(string) && !memcmp(text.start, string, text.length);
}

typedef enum {
  SYMBOL_REGISTER,
  SYMBOL_IN_FRAME, // .local, and the .param of device functions and calls
  SYMBOL_KERNEL_PARAMETER,
  SYMBOL_GLOBAL,
  SYMBOL_CONST,
  SYMBOL_SHARED,
  SYMBOL_FUNCTION,
} SymbolKind;

// Symbols that a function or an initialiser names.
typedef struct Reference {
  struct Symbol *symbol;
  struct Reference *next;
} Reference;

typedef struct Symbol {
  Text name;
  SymbolKind kind;
  PtxType type;
  unsigned vector_length; // 1 for a scalar
  uint32_t range;         // the N of name<N>, or 0
  uint64_t size, alignment;
  bool external; // for .shared, that means dynamic
  bool managed;

  uint64_t place;    // a register's first row; an offset in the frame; otherwise the address within its state space
  uint64_t *address; // .shared only: the constant row that holds the address, which each launch sets
  struct Function *function;
  Reference *references;
  uint64_t visit; // the last walk that reached it
} Symbol;

typedef struct {
  Symbol *items;
  size_t count;
} Parameters;

typedef struct Function {
  Symbol *symbol;
  bool is_kernel;
  Parameters results, parameters;
  uint32_t parameter_bytes; // kernels only
  Dim3 max_threads, required_threads, required_cluster;
  unsigned max_cluster_size;
  bool explicit_cluster;

  const char *body; // at its opening brace, or NULL if the function is only declared
  uint32_t body_line;

  // Set by decode_function().
  bool decoded, loads_noncoherently;
  const char *error; // why the body cannot run, or NULL
  Instruction *instructions;
  uint32_t instruction_count;
  uint32_t row_count, frame_bytes, frame_alignment;
  uint32_t first_temporary_row; // from here on, rows hold nothing whenever a path stops
} Function;

typedef struct {
  Arena arena;
  RegionTable *memory;
  Target target;
  Map symbols, constants;
  VECTOR(Function *) functions; // in the order of their addresses
  VECTOR(DeviceAddress) regions;
  uint8_t *const_bank;
  size_t const_bytes;
  const char *error; // the first declaration that could not be read, or NULL
  uint64_t last_visit;
} PtxModule;

typedef VECTOR(Symbol *) SymbolList;

// NULL if the text is not PTX for 64-bit addresses. `arch` is like "sm_90a", or NULL for the file's own target.
PtxModule *parse_module(const char *text, const char *arch, RegionTable *);
void free_module(PtxModule *);

Symbol *find_symbol(const PtxModule *, const char *name);
// The generic address of a .global or .const variable.
DeviceAddress variable_address(const PtxModule *, const Symbol *);

void decode_function(PtxModule *, Function *);
// The kernel, and each function and variable that it names, directly or not; all decoded. Free `items`.
SymbolList reachable_symbols(PtxModule *, Function *kernel);

// Where a branch can go. It is the `details` of every instruction that has targets.
typedef struct {
  uint32_t count;
  const Instruction **targets;
} Branch;
