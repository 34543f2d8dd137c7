// Decoded instructions, and how their handlers reach their operands. Each group of instructions has a decoder, which
// takes the tokens that it understands. An opcode that none knows, or a token left over, is UNRESOLVED by name.
#pragma once

#include "executor/amdgcn/machine.h"
#include "executor/amdgcn/parse/text.h"

enum { MAX_OPERANDS = 6, MAX_TOKENS = 16 };

typedef enum { OPERAND_OFF, OPERAND_CONSTANT, OPERAND_REGISTERS } OperandKind;

typedef struct Operand {
  OperandKind kind;
  unsigned first, count; // registers
  uint64_t bits;         // a constant
  bool is_real;          // `bits` is a double, until gcn_size_constant() has seen the operand's width
  bool is_literal;       // it is no inline constant, so the instruction holds only 32 bits of it
  bool negated, absolute, sign_extended;
  unsigned roles; // see hazards.h
} Operand;

typedef struct Instruction Instruction;
typedef void Handler(Wave *, const Instruction *);

struct Instruction {
  Handler *run;
  Operand operands[MAX_OPERANDS];
  unsigned operand_count;
  int passes; // through the matrix cores
  const void *details;
};

typedef struct {
  GcnModule *module;
  const Statement *statement;
  const char *opcode; // without the encoding's suffix
  Instruction *instruction;
  char *tokens[MAX_TOKENS]; // NULL once taken
  size_t token_count;
} Decoder;

// Returns NULL, and takes nothing, unless the opcode is one of its own.
typedef Handler *Decode(Decoder *);
Decode gcn_decode_control, gcn_decode_wait, gcn_decode_cross_lane, gcn_decode_matrix, gcn_decode_alu;
Decode gcn_decode_scalar_load, gcn_decode_vector_memory, gcn_decode_lds;

const Instruction *gcn_decode(GcnModule *, const Statement *);
_Noreturn void gcn_reject(const Decoder *, const char *token);

// Both append to the instruction's operands.
Operand *gcn_take_operand(Decoder *);
Operand *gcn_add_operand(Decoder *, Operand);
void gcn_take_operands(Decoder *, unsigned count);
// What follows `name:` or `name`, such as "16" of offset:16 or "(0)" of vmcnt(0). NULL if there is no such modifier.
const char *gcn_take_modifier(Decoder *, const char *name);
uint64_t gcn_take_number(Decoder *, const char *name, uint64_t otherwise);
// Such as op_sel:[0,1], with each element in `width` bits, the first lowest.
unsigned gcn_take_list(Decoder *, const char *name, unsigned width, unsigned otherwise);
// Copies them to the module, as the instruction's details.
void *gcn_set_details(Decoder *, const void *details, size_t size);
void gcn_size_constant(Operand *, unsigned bits, bool is_float, bool is_signed);

static inline Operand register_operand(unsigned first, unsigned count) {
  return (Operand){.kind = OPERAND_REGISTERS, .first = first, .count = count};
}
static inline bool is_vector(const Operand *operand) {
  return operand->kind == OPERAND_REGISTERS && operand->first >= FIRST_VECTOR;
}

// These move an operand's first 64 bits, and fault on a register that is still being loaded. `off` reads as 0.
uint64_t gcn_read_scalar(Wave *, const Operand *);
void gcn_write_scalar(Wave *, const Operand *, uint64_t value);
void gcn_read_lanes(Wave *, const Operand *, uint64_t values[LANES]);
void gcn_write_lanes(Wave *, const Operand *, const uint64_t values[LANES], LaneMask);
// For wider operands, which must be vector registers.
void gcn_gather(Wave *, const Operand *, unsigned lane, void *words);
void gcn_scatter(Wave *, const Operand *, unsigned lane, const void *words);

// `use` is for the report: "read" or "overwritten".
void gcn_check_ready(Wave *, const Operand *, const char *use);
// Counts a memory operation in each of `queues`, a set of bits. `loaded` may be NULL.
void gcn_issue(Wave *, unsigned queues, const Operand *loaded);
