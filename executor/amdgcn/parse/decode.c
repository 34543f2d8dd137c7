// Splits an instruction into tokens, and offers it to each decoder in turn.
#include "executor/amdgcn/instruction.h"

#include <stdlib.h>

void gcn_reject(const Decoder *decoder, const char *token) {
  const Statement *statement = decoder->statement;
  gcn_unresolved(decoder->module, "warpcheck does not know `%s`, at line %u: %s %s", token, statement->line,
                 statement->name, statement->arguments);
}

// Commas and spaces separate tokens, except within brackets.
static void split_tokens(Decoder *decoder, char *text) {
  while (*(text += strspn(text, ", \t"))) {
    if (decoder->token_count == MAX_TOKENS) gcn_reject(decoder, text);
    decoder->tokens[decoder->token_count++] = text;
    for (int depth = 0; *text && (depth > 0 || !strchr(", \t", *text)); text++)
      depth += (*text == '[' || *text == '(') - (*text == ']' || *text == ')');
    if (*text) *text++ = '\0';
  }
}

const char *gcn_take_modifier(Decoder *decoder, const char *name) {
  for (size_t i = 0; i < decoder->token_count; i++) {
    const char *rest = decoder->tokens[i];
    if (!rest || !skip_prefix(&rest, name) || !strchr(":(", *rest)) continue;
    decoder->tokens[i] = NULL;
    return rest + (*rest == ':');
  }
  return NULL;
}

uint64_t gcn_take_number(Decoder *decoder, const char *name, uint64_t otherwise) {
  const char *value = gcn_take_modifier(decoder, name);
  return value ? gcn_evaluate(decoder->module, value) : otherwise;
}

unsigned gcn_take_list(Decoder *decoder, const char *name, unsigned width, unsigned otherwise) {
  const char *rest = gcn_take_modifier(decoder, name);
  if (!rest) return otherwise;
  unsigned packed = 0;
  for (unsigned shift = 0; shift < 32 && (*rest == '[' || *rest == ','); shift += width) {
    char *end = NULL;
    packed |= strtoul(rest + 1, &end, 10) << shift;
    rest = end;
  }
  return packed;
}

void *gcn_set_details(Decoder *decoder, const void *details, size_t size) {
  void *copy = arena_copy(&decoder->module->arena, details, size);
  decoder->instruction->details = copy;
  return copy;
}

void gcn_cut_encoding(char *opcode) {
  static const char *const encodings[] = {"_e32", "_e64", "_sdwa", "_dpp"};
  for (size_t i = 0; i < COUNT_OF(encodings); i++) cut_suffix(opcode, encodings[i]);
}

const Instruction *gcn_decode(GcnModule *module, const Statement *statement) {
  static Decode *const decoders[] = {gcn_decode_alu,        gcn_decode_wait,          gcn_decode_control,
                                     gcn_decode_cross_lane, gcn_decode_vector_memory, gcn_decode_scalar_load,
                                     gcn_decode_lds,        gcn_decode_matrix};
  char *opcode = arena_copy(&module->arena, statement->name, strlen(statement->name));
  gcn_cut_encoding(opcode);
  Instruction *instruction = arena_allocate(&module->arena, sizeof *instruction);
  Decoder decoder = {.module = module, .statement = statement, .opcode = opcode, .instruction = instruction};
  split_tokens(&decoder, arena_copy(&module->arena, statement->arguments, strlen(statement->arguments)));

  for (size_t i = 0; i < COUNT_OF(decoders) && !instruction->run; i++) instruction->run = decoders[i](&decoder);
  if (!instruction->run) gcn_reject(&decoder, opcode);
  for (size_t i = 0; i < decoder.token_count; i++)
    if (decoder.tokens[i]) gcn_reject(&decoder, decoder.tokens[i]);
  return instruction;
}
