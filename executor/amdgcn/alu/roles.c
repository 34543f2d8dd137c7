// What the operands of a vector ALU instruction are to the rules on wait states.
#include "executor/amdgcn/alu/alu.h"
#include "executor/amdgcn/hazards.h"

static bool is_transcendental(const char *opcode) {
  static const char *const prefixes[] = {"v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(opcode, prefixes[i])) return true;
  return false;
}

static bool fills_separate_accumulator(const Decoder *decoder) {
  return decoder->instruction->operands[0].first >= FIRST_ACCUMULATOR && !has_one_vector_file(decoder->module);
}

static unsigned result_roles(const Decoder *decoder, const VectorDetails *details) {
  if (fills_separate_accumulator(decoder)) return COPY_WRITES_ACCUMULATOR;
  if (starts_with(decoder->opcode, "v_dot")) return DOT_WRITES;
  bool shifts = details->destination.shift && !(details->form.traits & HIGH_HALF);
  return VALU_WRITES | (is_transcendental(decoder->opcode) ? TRANSCENDENTAL_WRITES : 0) | (shifts ? SHIFT_WRITES : 0);
}

static unsigned vector_source_roles(const Decoder *decoder, const VectorDetails *details) {
  return (is_transcendental(decoder->opcode) ? TRANSCENDENTAL_READS : VALU_READS) | (details->shuffle ? DPP_READS : 0) |
         (fills_separate_accumulator(decoder) ? COPY_READS_FOR_ACCUMULATOR : 0);
}

void gcn_give_alu_roles(Decoder *decoder, const VectorDetails *details) {
  gcn_give_valu_roles(decoder, details->first_source);
  Operand *operands = decoder->instruction->operands, *sources = operands + details->first_source;
  if (is_vector(&operands[0])) operands[0].roles = result_roles(decoder, details);
  for (unsigned i = 0; i < details->source_count; i++) {
    if (is_vector(&sources[i])) sources[i].roles = vector_source_roles(decoder, details);
    if (details->form.sources[i] == BIT) sources[i].roles = details->form.traits & READS_VCC ? DIVISION_READS_VCC : 0;
  }
}
