// The one interface to everything that runs device code: the CPU executors and the vendors' drivers.
// Memory belongs to the executor and outlives launches and modules. Every operation returns a status
// that says whose fault a failure is, and leaves its explanation in `error`.
#pragma once

#include "executor/tensor_map.h"
#include "support/support.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t DeviceAddress;

typedef struct {
  unsigned x, y, z;
} Dim3;

typedef enum {
  EXEC_OK,
  EXEC_FAULT,        // the code misbehaved: a bad access, a race, a trap, a deadlock
  EXEC_UNRESOLVED,   // a gap in warpcheck or a problem with the machine, such as an unknown instruction
  EXEC_INCOMPATIBLE, // this device cannot run code for that architecture
} ExecStatus;

// One compiled file.
typedef struct {
  const char *arch;     // such as "sm_90a"; it selects the generation that a CPU executor models
  const char *assembly; // the text that the compiler emitted, ending in a NUL
  const void *binary;   // what the assembler made of it, or NULL
} Code;

typedef struct {
  const void *bytes;
  size_t size;
} Argument;

typedef struct {
  const char *kernel;
  Dim3 grid, block;
  Dim3 cluster; // all zero: what the kernel itself asks for, if anything
  unsigned dynamic_shared_bytes;
  const Argument *arguments;
  size_t argument_count;
} Launch;

typedef struct Executor Executor;
typedef struct Module Module; // opaque: each executor casts it to a type of its own

// `mnemonic` is an opcode with its modifiers, as written: "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64".
typedef void InstructionVisitor(void *context, const char *mnemonic, bool executed);

typedef struct {
  ExecStatus (*load)(Executor *, const Code *, Module **);
  void (*unload)(Executor *, Module *);
  ExecStatus (*allocate)(Executor *, size_t size, DeviceAddress *); // aligned to 256 bytes; for AMD, to 128
  void (*release)(Executor *, DeviceAddress);
  ExecStatus (*copy_in)(Executor *, DeviceAddress to, const void *from, size_t size);
  ExecStatus (*copy_out)(Executor *, void *to, DeviceAddress from, size_t size);
  ExecStatus (*launch)(Executor *, Module *, const Launch *); // returns when the kernel has ended
  // Writes the TENSOR_MAP_BYTES of the opaque object that a tensor copy reads. NVIDIA only.
  ExecStatus (*encode_tensor_map)(Executor *, const TensorMap *, void *encoded);
  void (*close)(Executor *);

  // CPU executors only. Visits each instruction that the kernel can reach, through calls too, whether or not
  // the executor can run it; `executed` refers to the latest launch. Returns false if there is no such kernel.
  bool (*visit_instructions)(Executor *, Module *, const char *kernel, InstructionVisitor *, void *context);
} ExecutorOps;

struct Executor {
  const ExecutorOps *ops;
  char name[128];   // "cpu", or the GPU's name
  char error[1024]; // why the latest operation failed
  bool poisoned;    // nothing more can run in this process, as after a trap on a GPU
  bool *compiling;  // unless NULL, it is set while a driver compiles, so that a crash can be laid at its door
  // CPU executors only. Unless it is 0, a launch ends as UNRESOLVED after so many steps. A step is a warp's loop
  // iteration or call, or for AMD a wave's instruction. The libFuzzer targets set it.
  uint64_t step_limit;
};

// Records the explanation and returns `status`.
ExecStatus executor_fail(Executor *, ExecStatus status, const char *format, ...) PRINTF_LIKE(3, 4);

// The arguments as the vendors' runtimes take them. Free the array.
void **argument_pointers(const Launch *);

// All the scratch of a lane whose kernel recurses or calls through a pointer. It is the most that HIP 6 gives one.
enum { AMD_DYNAMIC_STACK_BYTES = 16 << 10 };

Executor *open_ptx_executor(void);
Executor *open_amdgcn_executor(void);

// NULL where there is no driver or no device; `*reason` then says which.
Executor *open_cuda_executor(const char **reason);
Executor *open_hip_executor(const char **reason);
// NVIDIA's if there is one, or else AMD's.
Executor *open_gpu_executor(const char **reason);
