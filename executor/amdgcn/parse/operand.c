// Operands: registers, constants, and the modifiers that wrap them.
#include "executor/amdgcn/instruction.h"
#include "executor/common/soft.h"

#include <ctype.h>
#include <stdlib.h>

enum { LEAST_INLINE_INTEGER = -16, GREATEST_INLINE_INTEGER = 64 };

#define REGISTERS(start, length) {.kind = OPERAND_REGISTERS, .first = start, .count = length}
static const struct NamedOperand {
  const char *name;
  Operand operand;
} named_operands[] = {
    {"off", {.kind = OPERAND_OFF}},
    {"vcc", REGISTERS(VCC, 2)},
    {"vcc_lo", REGISTERS(VCC, 1)},
    {"vcc_hi", REGISTERS(VCC + 1, 1)},
    {"exec", REGISTERS(EXEC, 2)},
    {"exec_lo", REGISTERS(EXEC, 1)},
    {"exec_hi", REGISTERS(EXEC + 1, 1)},
    {"flat_scratch", REGISTERS(FLAT_SCRATCH, 2)},
    {"flat_scratch_lo", REGISTERS(FLAT_SCRATCH, 1)},
    {"flat_scratch_hi", REGISTERS(FLAT_SCRATCH + 1, 1)},
    {"m0", REGISTERS(M0, 1)},
    {"src_scc", REGISTERS(SCC, 1)},
    {"src_shared_base", {.kind = OPERAND_CONSTANT, .bits = SHARED_APERTURE}},
    {"src_private_base", {.kind = OPERAND_CONSTANT, .bits = PRIVATE_APERTURE}},
};

static const struct {
  char letter;
  unsigned first, count;
} register_files[] = {{'s', 0, FLAT_SCRATCH}, {'v', FIRST_VECTOR, 256}, {'a', FIRST_ACCUMULATOR, 256}};

// Such as v7 or s[4:5].
static bool parse_registers(const char *text, Operand *operand) {
  for (size_t i = 0; i < COUNT_OF(register_files); i++) {
    if (*text != register_files[i].letter) continue;
    bool is_range = text[1] == '[';
    if (!isdigit((unsigned char)text[1 + is_range])) return false;
    char *end = NULL;
    unsigned long first = strtoul(text + 1 + is_range, &end, 10), last = first;
    if (is_range && *end == ':') last = strtoul(end + 1, &end, 10);
    if (!same_text(end, is_range ? "]" : "") || last < first || last >= register_files[i].count) return false;
    *operand = register_operand(register_files[i].first + first, last - first + 1);
    return true;
  }
  return false;
}

static Operand parse_constant(Decoder *decoder, const char *text) {
  GcnModule *module = decoder->module;
  Operand operand = {.kind = OPERAND_CONSTANT};
  if (isdigit((unsigned char)text[*text == '-']) && strchr(text, '.')) {
    operand.is_real = true;
    operand.bits = soft_from_double(&soft_f64, strtod(text, NULL), SOFT_NEAREST_EVEN);
    return operand;
  }
  uint64_t literal_place = code_address(module, decoder->statement - module->code.items) + INSTRUCTION_BYTES / 2;
  operand.bits = strchr(text, '@') ? gcn_relocate(module, text, literal_place) : gcn_evaluate(module, text);
  operand.is_literal = (int64_t)operand.bits < LEAST_INLINE_INTEGER || (int64_t)operand.bits > GREATEST_INLINE_INTEGER;
  return operand;
}

static bool unwrap(char **text, const char *opening, const char *closing) {
  if (!starts_with(*text, opening) || !cut_suffix(*text + strlen(opening), closing)) return false;
  *text += strlen(opening);
  return true;
}

static Operand parse_operand(Decoder *decoder, char *text) {
  bool negated = unwrap(&text, "neg(", ")") || (!isdigit((unsigned char)text[1]) && unwrap(&text, "-", ""));
  bool absolute = unwrap(&text, "|", "|"), sign_extended = unwrap(&text, "sext(", ")");
  Operand operand;
  if (!parse_registers(text, &operand)) {
    const struct NamedOperand *named;
    FIND_NAMED(named, named_operands, text);
    operand = named ? named->operand : parse_constant(decoder, text);
  }
  operand.negated = negated;
  operand.absolute = absolute;
  operand.sign_extended = sign_extended;
  return operand;
}

Operand *gcn_add_operand(Decoder *decoder, Operand operand) {
  Instruction *instruction = decoder->instruction;
  instruction->operands[instruction->operand_count] = operand;
  return &instruction->operands[instruction->operand_count++];
}

Operand *gcn_take_operand(Decoder *decoder) {
  for (size_t i = 0; i < decoder->token_count; i++) {
    char *token = decoder->tokens[i];
    decoder->tokens[i] = NULL;
    if (token) return gcn_add_operand(decoder, parse_operand(decoder, token));
  }
  gcn_reject(decoder, "a form with so few operands");
}

void gcn_take_operands(Decoder *decoder, unsigned count) {
  while (count--) gcn_size_constant(gcn_take_operand(decoder), 32, false, false);
}

// A 32-bit literal is the upper half of a double, and is extended to a 64-bit integer as the operand's type says.
void gcn_size_constant(Operand *operand, unsigned bits, bool is_float, bool is_signed) {
  if (operand->is_real && bits < 64) {
    const SoftFormat *format = bits == 16 && is_float ? &soft_f16 : &soft_f32;
    operand->bits = soft_convert(format, &soft_f64, operand->bits, SOFT_NEAREST_EVEN);
  }
  operand->is_real = false;
  if (bits < 64 || !operand->is_literal) return;
  if (is_float)
    operand->bits = operand->bits >> 32 ? operand->bits >> 32 << 32 : operand->bits << 32;
  else
    operand->bits = is_signed ? (uint64_t)(int32_t)operand->bits : (uint32_t)operand->bits;
}
