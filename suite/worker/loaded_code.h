// The file of code whose cases are being judged, loaded once for all of them. The CPU executor always reads it, since
// the code checks go through its parser; a GPU runs it where one is wanted and can.
#pragma once

#include "suite/worker/plan.h"

typedef enum { ON_AUTO, ON_CPU, ON_GPU } Place;

typedef struct {
  Executor *ptx, *amdgcn, *gpu; // they outlive the code; `gpu` is NULL where none is used
  Executor *cpu;                // the one of the first two that reads this code

  const PlanCode *source;
  char *assembly, *binary, *machine_code, *expected;
  Module *cpu_module, *gpu_module;
  Outcome obstacle;     // why no case can be checked, where cpu_module is NULL
  Outcome gpu_obstacle; // why no case can run on the GPU, where gpu_module is NULL
} LoadedCode;

// Dies if a GPU is required and there is none.
void open_executors(LoadedCode *, Place);
// Does nothing if the case's code is already there.
void load_code(LoadedCode *, const PlanCase *);
void close_executors(LoadedCode *);
