// Taking an instruction's modifiers. Each can be taken once, and any that is left over makes the instruction unknown.
#include "executor/ptx/parse/decoder.h"

#define FOR_FREE_MODIFIERS(i, state) \
  for (unsigned i = 0; i < (state)->statement->modifier_count; i++) \
    if (!((state)->taken_modifiers >> i & 1))

static int index_among(Text word, const char *choices) {
  for (int index = 0;; index++) {
    size_t length = strchrnul(choices, '|') - choices;
    if (length == word.length && !memcmp(choices, word.start, length)) return index;
    if (!choices[length]) return -1;
    choices += length + 1;
  }
}

int take_choice(Decoder *decoder, const char *choices, int absent) {
  DecoderState *state = decoder->state;
  FOR_FREE_MODIFIERS(i, state) {
    int index = index_among(state->statement->modifiers[i], choices);
    if (index < 0) continue;
    state->taken_modifiers |= 1U << i;
    return index;
  }
  return absent;
}

int require_choice(Decoder *decoder, const char *choices) {
  int index = take_choice(decoder, choices, -1);
  if (index >= 0) return index;
  reject(decoder);
  return 0;
}

bool take_modifier(Decoder *decoder, const char *name) { return take_choice(decoder, name, -1) >= 0; }

void require_modifier(Decoder *decoder, const char *name) { require_choice(decoder, name); }

// Stores the numbers only if `numbers` is given.
static bool matches_pattern(Text word, const char *pattern, unsigned *numbers) {
  enum { MAX_DIGITS = 6 };
  const char *at = word.start, *end = word.start + word.length;
  for (; *pattern; pattern++) {
    if (*pattern != '#') {
      if (at == end || *at != *pattern) return false;
      at++;
      continue;
    }
    const char *first = at;
    unsigned number = 0;
    while (at < end && at - first < MAX_DIGITS && *at >= '0' && *at <= '9') number = number * 10 + (*at++ - '0');
    if (at == first) return false;
    if (numbers) *numbers++ = number;
  }
  return at == end;
}

bool take_numbered(Decoder *decoder, const char *pattern, unsigned *numbers) {
  DecoderState *state = decoder->state;
  FOR_FREE_MODIFIERS(i, state) {
    if (!matches_pattern(state->statement->modifiers[i], pattern, NULL)) continue;
    state->taken_modifiers |= 1U << i;
    return matches_pattern(state->statement->modifiers[i], pattern, numbers);
  }
  return false;
}

static PtxType find_type(const DecoderState *state, uint32_t *modifier_bit) {
  FOR_FREE_MODIFIERS(i, state) {
    PtxType type = type_named(state->statement->modifiers[i]);
    *modifier_bit = 1U << i;
    if (type) return type;
  }
  return PTX_NO_TYPE;
}

PtxType peek_type(const Decoder *decoder) {
  uint32_t modifier_bit;
  return find_type(decoder->state, &modifier_bit);
}

PtxType take_type(Decoder *decoder, PtxTypeSet allowed) {
  uint32_t modifier_bit = 0;
  PtxType type = find_type(decoder->state, &modifier_bit);
  if (type && allowed & TYPES(type)) {
    decoder->state->taken_modifiers |= modifier_bit;
    return type;
  }
  reject(decoder);
  return allowed ? __builtin_ctzll(allowed) : PTX_B32;
}

Space take_space(Decoder *decoder) {
  static const Space spaces[] = {SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_SHARED, SPACE_CLUSTER,
                                 SPACE_LOCAL,   SPACE_CONST,  SPACE_PARAM,  SPACE_PARAM,  SPACE_PARAM};
  const char *names = "global|shared|shared::cta|shared::cluster|local|const|param|param::entry|param::func";
  return spaces[1 + take_choice(decoder, names, -1)];
}
