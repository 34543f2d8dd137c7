#include "executor/ptx/decode.h"

const Opcode async_opcodes[] = {{0}};
