// Tells whether files and the GPU are still those of an earlier run, whose results may then carry over.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  bool found;
  char text[512];    // its name, or why there is none
  uint64_t identity; // of the machine, the GPU, the driver's files and the variables that steer it; 0 if there is none
} GpuProbe;

// Asks in a child, since a process that has opened the driver cannot hand it on through fork().
GpuProbe probe_gpu(void);

// Adds what changes whenever the file does. `path` may be NULL, or name no file.
uint64_t digest_stamp(uint64_t digest, const char *path);
