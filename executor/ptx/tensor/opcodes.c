#include "executor/ptx/decode.h"

const Opcode tensor_opcodes[] = {{0}};
