// Makes the array `elementwise_cases` from the rows (see elementwise.h) in the file that VARIANTS names. That file
// is read three times: for the spellings, for the references, and then for the table. A file may ask for more trials
// of each aim (elementwise_inputs.h).
#include "suite/cases/elementwise_spelling.h"

#include "suite/cases/elementwise.h"

#ifndef PLAIN_TRIALS
#define PLAIN_TRIALS 1
#endif
#ifndef SURVEY_TRIALS
#define SURVEY_TRIALS 0
#endif
#ifndef HARD_TRIALS
#define HARD_TRIALS 0
#endif
#define VARIANT_TRIALS (PLAIN_TRIALS + SURVEY_TRIALS + HARD_TRIALS)

#define REFERENCE_TYPE_COLUMN(device_type, type, ...) type
#define KIND_COLUMNS(device_type, type, constraint, element, elements, bits, style) \
  {TYPE_##element, elements, bits, STYLE_##style}
#define REFERENCE_TYPE(kind) OPERAND_##kind(REFERENCE_TYPE_COLUMN)
#define KIND_OF(kind, ...) OPERAND_##kind(KIND_COLUMNS)

#define FIELD(kind, scalar) \
  _Generic((REFERENCE_TYPE(kind))0, f32: (scalar).real, f64: (scalar).real, default: (scalar).integer)
#define DECLARE_OPERAND(kind, name, index) \
  __attribute__((unused)) REFERENCE_TYPE(kind) name = FIELD(kind, sample->operands[index]);

#define DEFINE_VARIANT(name, R, operand_kinds, declarations, value, ...) \
  static void reference_##name(Sample *sample) { \
    EACH_OPERAND(DECLARE_OPERAND, NOTHING, operand_kinds) \
    declarations; \
    FIELD(R, sample->result) = (REFERENCE_TYPE(R))(value); \
  } \
  static const Elementwise variant_##name = { \
      reference_##name, &spelling_##name, KIND_OF(R, ~), {EACH_OPERAND(KIND_OF, COMMA, operand_kinds)}, __VA_ARGS__, \
 .plain_trials = PLAIN_TRIALS, .survey_trials = SURVEY_TRIALS};

#define PLAIN(name, R, operands, expression) CALL(name, NULL, R, operands, ~, expression)
#define PTX CALL
#define PTX_TEXT CALL

#define CALL(name, features, R, operands, device, reference) \
  DEFINE_VARIANT(name, R, operands, , reference, .constants = NULL)
#define LIST_CONSTANT(constant, K) (K)(constant),
#define SWEEP(name, R, operands, K, CONSTANTS, expression) \
  static const K constants_##name[] = {CONSTANTS(LIST_CONSTANT, K, K)}; \
  DEFINE_VARIANT(name, R, operands, K k = FIELD(K, sample->constant), expression, KIND_OF(K, ~), constants_##name, \
                 COUNT_OF(constants_##name))

// One expression serves many types, and for some of them a comparison in it has only one outcome.
#pragma GCC diagnostic ignored "-Wtype-limits"
#include VARIANTS

#undef CALL
#undef CALL_NEEDING
#undef SWEEP
#define IS_UNIFORM_OR(kind, name, index) IF_UNIFORM(kind, true, false) ||
#define CALL(...) CALL_NEEDING(NULL, __VA_ARGS__)
#define CALL_NEEDING(promised, name, needs, R, operands, ...) \
  {.kernel = #name, .features = needs, .instructions = promised, \
   .prepare = prepare_elementwise, .parameters = &variant_##name, \
   .trials = EACH_OPERAND(IS_UNIFORM_OR, NOTHING, operands) false ? UNIFORM_TRIALS : VARIANT_TRIALS},
#define SWEEP(name, R, operands, ...) CALL(name, NULL, R, operands, ~)

static const Case elementwise_cases[] = {
#include VARIANTS
};
