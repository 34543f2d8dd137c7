// The state behind a Decoder, and what only the core's own instructions need from it: labels, calls and spaces.
#pragma once

#include "executor/ptx/parse/body.h"

typedef struct DecoderState {
  BodyParser *parser;
  const Statement *statement;
  uint32_t taken_modifiers;
  size_t next_operand;
  bool selector_taken, minus_taken; // of the next operand
  bool rejected;
  Flow flow;
  unsigned operand_count;
  PtxOperand operands[MAX_OPERANDS];
} DecoderState;

// The instruction branches to this label, or through this .branchtargets list. Its `details` become a Branch.
void take_label(Decoder *, bool indexed);
// Unless the instruction's guard is false, control never reaches the next one.
void end_flow(Decoder *);

// The next operand's first term, or NULL.
const Term *peek_term(const Decoder *);
// Steps over the next operand and returns its terms, if it has that shape. Otherwise returns NULL.
const Term *take_terms(Decoder *, Shape, size_t *count);
// Appends one of those terms as an operand, and returns it.
PtxOperand append_source(Decoder *, const Term *, PtxType);
PtxOperand append_destination(Decoder *, const Term *, PtxType);
