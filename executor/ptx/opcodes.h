// The instructions that the executor knows.
#pragma once

#include "executor/ptx/decode.h"

typedef struct {
  const Opcode *opcodes;
  // Each of its instructions ends at once and goes on to the next. It writes its destinations in all active lanes and
  // reads none of them, and no inactive lane of a source has a part in the result.
  bool is_lanewise;
} OpcodeTable;

// The tables of opcodes.c, then {0}.
extern const OpcodeTable opcode_tables[];
