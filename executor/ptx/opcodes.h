// The instructions that the executor knows.
#pragma once

#include "executor/ptx/decode.h"

// The tables of opcodes.c, then NULL.
extern const Opcode *const opcode_tables[];
