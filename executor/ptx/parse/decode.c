// Matches a statement against the opcode tables. One that nothing matches becomes an instruction that ends the
// launch as UNRESOLVED if it is ever run.
#include "executor/ptx/opcodes.h"
#include "executor/ptx/parse/decoder.h"

Handler *reject(Decoder *decoder) {
  decoder->state->rejected = true;
  return NULL;
}

void *new_details(Decoder *decoder, size_t size) {
  void *details = arena_allocate(&decoder->state->parser->module->arena, size);
  decoder->instruction->details = details;
  return details;
}

void end_flow(Decoder *decoder) { decoder->state->flow.continues = decoder->instruction->guarded; }

static bool try_opcode(BodyParser *parser, const Opcode *opcode, bool is_lanewise, Instruction instruction) {
  size_t instruction_count = parser->instructions.count, label_use_count = parser->label_uses.count;
  uint32_t row_count = parser->function->row_count;
  DecoderState state; // its operands are many, and need no clearing
  memset(&state, 0, offsetof(DecoderState, operands));
  state.parser = parser;
  state.statement = &parser->statement;
  state.flow = (Flow){.continues = true, .is_lanewise = is_lanewise};
  Decoder decoder = {&instruction, opcode->data, parser->module->target, &state};
  instruction.run = opcode->decode(&decoder);

  bool all_taken = __builtin_popcount(state.taken_modifiers) == (int)parser->statement.modifier_count;
  if (!instruction.run || state.rejected || !all_taken || operands_left(&decoder)) {
    parser->instructions.count = parser->flows.count = instruction_count;
    parser->label_uses.count = label_use_count;
    parser->function->row_count = row_count;
    return false;
  }
  instruction.operand_count = state.operand_count;
  size_t room = state.operand_count < READABLE_OPERANDS ? READABLE_OPERANDS : state.operand_count;
  instruction.operands = memcpy(arena_allocate(&parser->module->arena, room * sizeof(PtxOperand)), state.operands,
                                state.operand_count * sizeof(PtxOperand));
  emit_instruction(parser, instruction, state.flow);
  return true;
}

static const char *spell_mnemonic(Arena *arena, const Statement *statement) {
  size_t length = statement->opcode.length;
  for (unsigned i = 0; i < statement->modifier_count; i++) length += 1 + statement->modifiers[i].length;
  char *mnemonic = arena_allocate(arena, length + 1);
  char *end = mempcpy(mnemonic, statement->opcode.start, statement->opcode.length);
  for (unsigned i = 0; i < statement->modifier_count; i++) {
    *end++ = '.';
    end = mempcpy(end, statement->modifiers[i].start, statement->modifiers[i].length);
  }
  return mnemonic;
}

static void run_unknown(Warp *warp, const Instruction *instruction) {
  warp_unresolved(warp, "unknown instruction %s%s", instruction->mnemonic, (const char *)instruction->details);
}

// The fault may lie with a name among the operands, and not with the instruction.
static const char *describe_unknown_name(const BodyParser *parser) {
  PtxModule *module = parser->module;
  for (size_t i = 0; i < parser->statement.terms.count; i++) {
    const Term *term = &parser->statement.terms.items[i];
    bool is_undefined = term->kind == TERM_SYMBOL && term->symbol->external && term->symbol->kind != SYMBOL_SHARED;
    if (term->kind == TERM_NAME || is_undefined)
      return arena_format(&module->arena, ", or unknown name %.*s%s%s", TEXT_ARGUMENTS(term->name),
                          module->error ? "; " : "", module->error ? module->error : "");
  }
  return "";
}

void decode_statement(BodyParser *parser, Instruction instruction) {
  Text name = parser->statement.opcode;
  instruction.mnemonic = spell_mnemonic(&parser->module->arena, &parser->statement);
  for (const OpcodeTable *table = opcode_tables; table->opcodes; table++)
    for (const Opcode *opcode = table->opcodes; opcode->name; opcode++)
      if (opcode->name[0] == name.start[0] && text_is(name, opcode->name) &&
          try_opcode(parser, opcode, table->is_lanewise, instruction))
        return;
  instruction.run = run_unknown;
  instruction.details = describe_unknown_name(parser);
  emit_instruction(parser, instruction, (Flow){.continues = true});
}
