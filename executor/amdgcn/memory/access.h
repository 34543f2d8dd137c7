// What the vector memory and LDS instructions share. An instruction works out a place for each lane; the transfer
// between those places and the registers, with its checks and its counting for s_waitcnt, is then the same for all.
#pragma once

#include "executor/amdgcn/alu/alu.h"

typedef enum { SPACE_GLOBAL, SPACE_LDS, SPACE_SCRATCH } Space;

typedef struct {
  Space space;
  uint64_t address;
} Place;

enum { MAX_ACCESS_BYTES = 16 };

// A load has only `loaded`, and a store only `stored`. An atomic has a form, and may have `loaded` for the old value.
typedef struct {
  unsigned bytes;
  bool sign_extends;
  bool upper_half; // of the stored register
  Operand loaded, stored;
  Form atomic; // its sources are the old value, the stored one and the compared one
  bool adds;
  Operand compared;
} Transfer;

// Sets the size and the extension from a suffix such as "dwordx2", "b64" or "i8". False if it is none.
bool gcn_size_transfer(Transfer *, const char *suffix);
// `operation` is as LDS spells it, such as "min". False if it is none.
bool gcn_make_atomic(GcnModule *, Transfer *, const char *operation, ValueType);
// Rejects an instruction whose registers do not fit the size.
void gcn_check_transfer(Decoder *, const Transfer *);

// Moves the data for each active lane, and returns the queues that those lanes used. The caller issues it.
unsigned gcn_transfer(Wave *, const Transfer *, const Place places[LANES]);
