// Finds PTX in fat binaries, the containers in which compilers embed device code. NVIDIA does not document the
// format; this is what fatbinary writes in CUDA 12 and 13.
#pragma once

#include "executor/ptx/instruction.h"
#include "support/support.h"

typedef struct FatBinary FatBinary;
typedef VECTOR(const FatBinary *) FatBinaries;

bool is_fat_binary(const void *bytes);
// Those within the bytes of an object file or a program. Free `items`.
FatBinaries find_fat_binaries(const char *bytes, size_t size);

// 90 for "sm_90a".
unsigned sm_number(const char *arch);
// The newest architecture for which it holds PTX, such as 90, or 0.
unsigned newest_ptx_architecture(const FatBinary *);

typedef struct {
  char *text;    // to be freed; NULL if there is a problem
  char *problem; // to be freed: the cause, and its cure
  char suffix;   // of the architecture that the PTX is for
} EmbeddedPtx;

// Takes from each fat binary the newest PTX that a GPU of the architecture `sm` could run, and links them.
EmbeddedPtx extract_ptx(FatBinaries, unsigned sm);
