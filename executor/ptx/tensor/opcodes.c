// The warp-level tensor instructions.
#include "executor/ptx/tensor/syntax.h"

const Opcode tensor_opcodes[] = {
    {"mma", decode_mma, NULL},
    {"wmma", decode_wmma_mma, NULL},
    {"wmma", decode_wmma_transfer, NULL},
    {"ldmatrix", decode_ldmatrix, NULL},
    {"stmatrix", decode_stmatrix, NULL},
    {"movmatrix", decode_movmatrix, NULL},
    {0},
};
