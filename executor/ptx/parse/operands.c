// Taking an instruction's operands. Whatever a handler reads becomes a row: a literal is a constant row, and a value
// known only at run time, such as %tid.x or a local variable's address, is put in a fresh register by a hidden
// instruction, which has no mnemonic.
#include "executor/ptx/core/core.h"
#include "executor/ptx/parse/decoder.h"

static const WrittenOperand *peek_operand(const Decoder *decoder) {
  const DecoderState *state = decoder->state;
  if (state->next_operand == state->statement->operands.count) return NULL;
  return &state->statement->operands.items[state->next_operand];
}

const Term *peek_term(const Decoder *decoder) {
  const WrittenOperand *operand = peek_operand(decoder);
  return operand && operand->count ? &decoder->state->statement->terms.items[operand->first] : NULL;
}

const Term *take_terms(Decoder *decoder, Shape shape, size_t *count) {
  static const Term no_terms[1];
  const WrittenOperand *operand = peek_operand(decoder);
  *count = 0;
  if (!operand || operand->shape != shape) return NULL;
  const Term *terms = operand->count ? peek_term(decoder) : no_terms;
  decoder->state->next_operand++;
  *count = operand->count;
  return terms;
}

// NULL, and the entry is rejected, unless the next operand is one term of that shape.
static const Term *require_term(Decoder *decoder, Shape shape) {
  size_t count;
  const Term *term = take_terms(decoder, shape, &count);
  if (count == 1) return term;
  reject(decoder);
  return NULL;
}

static PtxOperand append(Decoder *decoder, PtxOperand operand) {
  DecoderState *state = decoder->state;
  if (state->operand_count == MAX_OPERANDS)
    reject(decoder);
  else
    state->operands[state->operand_count++] = operand;
  state->selector_taken = state->minus_taken = false;
  return operand;
}

// It is followed by a row of zeros if `bits` is 128.
static PtxOperand constant_operand(Decoder *decoder, uint64_t value, unsigned bits) {
  PtxModule *module = decoder->state->parser->module;
  uint64_t key[] = {value, bits == 128 ? 2 : 1};
  void **slot = map_slot(&module->constants, &module->arena, key, sizeof key);
  if (!*slot) {
    uint64_t *row = *slot = arena_allocate(&module->arena, key[1] * sizeof(Row));
    FOR_ALL_LANES(lane) row[lane] = value;
  }
  return immediate_at(*slot);
}

// Emits a hidden instruction whose operands are a fresh register and `source`, and returns that register.
static PtxOperand compute(Decoder *decoder, Handler *run, const void *details, PtxOperand source) {
  BodyParser *parser = decoder->state->parser;
  PtxOperand operands[] = {register_at(add_rows(&parser->lexer, parser->function, 1), 64), source};
  Instruction hidden = {.run = run,
                        .operands = arena_copy(&parser->module->arena, operands, sizeof operands),
                        .operand_count = COUNT_OF(operands),
                        .details = details,
                        .line = decoder->instruction->line};
  emit_instruction(parser, hidden, (Flow){.continues = true, .is_lanewise = true});
  return operands[0];
}

static void run_compute_address(Warp *warp, const Instruction *instruction) {
  const uint64_t *base = read_row(warp, &instruction->operands[1]);
  uint64_t offset = instruction->operands[1].offset;
  WRITE_LANES(warp, &instruction->operands[0], lane, base[lane] + offset);
}

static PtxOperand with_offset(PtxOperand operand, int64_t offset) {
  operand.offset = offset;
  return operand;
}

// As a row and an offset.
static PtxOperand symbol_address(Decoder *decoder, const Term *term) {
  const Symbol *symbol = term->symbol;
  if (symbol->kind == SYMBOL_SHARED) return with_offset(immediate_at(symbol->address), term->offset);
  uint64_t place = symbol->place + term->offset;
  if (symbol->kind == SYMBOL_IN_FRAME) return with_offset(register_at(FRAME_ADDRESS_ROW, 64), place);
  if (symbol->external) reject(decoder);
  return constant_operand(decoder, place, 64);
}

static bool is_decorated(const Decoder *decoder, const Term *term) {
  return (term->selector.length && !decoder->state->selector_taken) || (term->minus && !decoder->state->minus_taken);
}

static PtxOperand register_operand(Decoder *decoder, const Term *term, PtxType type) {
  PtxType declared = term->symbol->type;
  if ((declared == PTX_PRED) != (type == PTX_PRED) || (declared == PTX_B128) != (type == PTX_B128)) reject(decoder);
  if (is_decorated(decoder, term) || (term->inverted && type != PTX_PRED)) reject(decoder);
  PtxOperand operand = register_at(term->row, ptx_type_bits(declared));
  operand.negated = term->inverted || term->minus;
  return operand;
}

static PtxOperand source_operand(Decoder *decoder, const Term *term, PtxType type) {
  if (term->kind == TERM_REGISTER) {
    PtxOperand operand = register_operand(decoder, term, type);
    operand.offset = term->offset;
    if (term->offset && (type == PTX_PRED || type == PTX_B128 || term->minus)) reject(decoder);
    return operand;
  }
  if (term->kind == TERM_LITERAL) {
    uint64_t bits = 0;
    if (!literal_bits(term->literal, type, &bits)) reject(decoder);
    return constant_operand(decoder, bits, ptx_type_bits(type));
  }
  if (term->inverted || term->minus || type == PTX_B128) reject(decoder);
  if (term->kind == TERM_SYMBOL) {
    if (term->selector.length || type == PTX_PRED) reject(decoder);
    return symbol_address(decoder, term);
  }
  const SpecialRegister *special = find_special_register(term->name, term->selector, type == PTX_PRED);
  if (!special || term->offset) reject(decoder);
  return compute(decoder, run_read_special, special, (PtxOperand){0});
}

PtxOperand append_source(Decoder *decoder, const Term *term, PtxType type) {
  PtxOperand operand = term ? source_operand(decoder, term, type) : (PtxOperand){0};
  return append(decoder, operand.offset ? compute(decoder, run_compute_address, NULL, operand) : operand);
}

PtxOperand append_destination(Decoder *decoder, const Term *term, PtxType type) {
  PtxOperand operand = register_at(SINK_ROW, ptx_type_bits(type));
  if (term && term->kind == TERM_REGISTER) operand = register_operand(decoder, term, type);
  if (term && ((term->kind != TERM_REGISTER && term->kind != TERM_SINK) || operand.negated || term->offset))
    reject(decoder);
  operand.is_destination = true;
  return append(decoder, operand);
}

void take_source(Decoder *decoder, PtxType type) { append_source(decoder, require_term(decoder, SHAPE_PLAIN), type); }

void take_destination(Decoder *decoder, PtxType type) {
  append_destination(decoder, require_term(decoder, SHAPE_PLAIN), type);
}

bool take_second_destination(Decoder *decoder, PtxType type) {
  size_t count;
  const Term *term = take_terms(decoder, SHAPE_AFTER_BAR, &count);
  if (count > 1) reject(decoder);
  append_destination(decoder, term, type);
  return term;
}

static void take_vector(Decoder *decoder, PtxType type, unsigned count,
                        PtxOperand (*add)(Decoder *, const Term *, PtxType)) {
  size_t found;
  const Term *terms = take_terms(decoder, next_vector_length(decoder) ? SHAPE_VECTOR : SHAPE_PLAIN, &found);
  if (found != count) reject(decoder);
  for (size_t i = 0; i < found; i++) add(decoder, &terms[i], type);
}

void take_source_vector(Decoder *decoder, PtxType type, unsigned count) {
  take_vector(decoder, type, count, append_source);
}

static PtxOperand append_source_or_sink(Decoder *decoder, const Term *term, PtxType type) {
  return (term->kind == TERM_SINK ? append_destination : append_source)(decoder, term, type);
}

void take_sparse_source_vector(Decoder *decoder, PtxType type, unsigned count) {
  take_vector(decoder, type, count, append_source_or_sink);
}

void take_destination_vector(Decoder *decoder, PtxType type, unsigned count) {
  take_vector(decoder, type, count, append_destination);
}

void take_address(Decoder *decoder) {
  const Term *term = require_term(decoder, SHAPE_ADDRESS);
  append(decoder, term ? source_operand(decoder, term, PTX_U64) : (PtxOperand){0});
}

int64_t take_integer(Decoder *decoder) {
  const Term *term = require_term(decoder, SHAPE_PLAIN);
  if (term && term->kind == TERM_LITERAL && term->literal.kind <= LITERAL_UNSIGNED) return term->literal.bits;
  reject(decoder);
  return 0;
}

void take_label(Decoder *decoder, bool indexed) {
  const Term *term = require_term(decoder, SHAPE_PLAIN);
  if (!term || term->kind != TERM_NAME || term->offset || term->inverted || is_decorated(decoder, term)) {
    reject(decoder);
    return;
  }
  BodyParser *parser = decoder->state->parser;
  Branch *branch = new_details(decoder, sizeof *branch);
  decoder->state->flow.branch = branch;
  PUSH(parser->label_uses, (LabelUse){term->name, parser->scope, parser->instructions.count, indexed, branch});
}

const char *take_selector(Decoder *decoder) {
  const Term *term = peek_term(decoder);
  decoder->state->selector_taken = true;
  if (!term || !term->selector.length) return "";
  return arena_copy(&decoder->state->parser->module->arena, term->selector.start, term->selector.length);
}

bool take_minus(Decoder *decoder) {
  const Term *term = peek_term(decoder);
  decoder->state->minus_taken = true;
  return term && term->minus;
}

unsigned operands_left(const Decoder *decoder) {
  return decoder->state->statement->operands.count - decoder->state->next_operand;
}

unsigned next_vector_length(const Decoder *decoder) {
  const WrittenOperand *operand = peek_operand(decoder);
  return operand && operand->shape == SHAPE_VECTOR ? operand->count : 0;
}

bool next_is_literal(const Decoder *decoder) {
  const Term *term = peek_term(decoder);
  return term && term->kind == TERM_LITERAL && peek_operand(decoder)->shape == SHAPE_PLAIN;
}

bool next_is_predicate(const Decoder *decoder) {
  const Term *term = peek_term(decoder);
  return term && term->kind == TERM_REGISTER && term->symbol->type == PTX_PRED;
}
