// Starts a whole program, on the stand-in runtime or on the real one, and collects what it printed.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Makes the programs that this process starts load the stand-in runtime. `arch` may be NULL. False, with errno set, if
// the libraries are not beside the worker.
bool preload_stand_in(const char *arch);

enum { PROGRAM_OUTPUT_LIMIT = 64 << 20 }; // in bytes; a program that prints more is ended

typedef struct {
  const char *path;    // it starts in its own folder
  const char *arch;    // of the stand-in runtime's device; NULL to run on a GPU
  const char *journal; // for the stand-in runtime
  const char *runtime; // NVIDIA's library, for a GPU
  double processor_seconds, wall_seconds;
} ProgramStart;

typedef struct {
  char *output; // stdout and stderr together, to be freed; NULL if it could not start, and errno says why
  size_t size;
  int status, signal; // as a shell reports it, so 128 and more after a signal
  bool timed_out, flooded;
} ProgramEnd;

ProgramEnd run_program(const ProgramStart *);
