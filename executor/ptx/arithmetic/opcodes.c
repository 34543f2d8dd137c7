#include "executor/ptx/decode.h"

const Opcode arithmetic_opcodes[] = {{0}};
