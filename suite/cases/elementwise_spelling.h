// Keeps the device side of each row in the file that VARIANTS names as text, so that the fuzzer can write it into
// kernels of its own. It comes before any system header, whose macros must not be expanded into that text.
#include "kernels/operands.def"

typedef struct {
  const char *type, *constraint;
} OperandSpelling;

// One of `expression`, `mnemonic` and `assembly` is set. The last two are string literals, quotes and all.
typedef struct Spelling {
  OperandSpelling result, operands[4];
  const char *expression, *mnemonic, *assembly;
} Spelling;

#ifdef VARIANTS
#define QUOTE(...) #__VA_ARGS__
#define EXPAND_AND_QUOTE(...) QUOTE(__VA_ARGS__)
#define SPELLING_COLUMNS(device_type, type, constraint, ...) {#device_type, constraint}
#define SPELLING_OF(kind, ...) OPERAND_##kind(SPELLING_COLUMNS)
#define SPELL(name, R, operands, ...) \
  static const Spelling spelling_##name = {SPELLING_OF(R, ~), {EACH_OPERAND(SPELLING_OF, COMMA, operands)}, __VA_ARGS__};

#define PLAIN(name, R, operands, device) SPELL(name, R, operands, .expression = EXPAND_AND_QUOTE(device))
#define CALL(name, features, R, operands, device, ...) SPELL(name, R, operands, .expression = EXPAND_AND_QUOTE(device))
#define PTX(name, features, R, operands, text, ...) SPELL(name, R, operands, .mnemonic = EXPAND_AND_QUOTE(text))
#define PTX_TEXT(name, features, R, operands, text, ...) SPELL(name, R, operands, .assembly = EXPAND_AND_QUOTE(text))
#define SWEEP(name, R, operands, ...) SPELL(name, R, operands, .expression = 0)
#define WHERE(condition, value) (value)
#define ASSUMING WHERE
#define STRICT(value) (value)
#define FAST_MATH_ULPS(ulps, value) (value)
#define OR_FUSED(value, fused) (value)

#include VARIANTS

#undef PLAIN
#undef CALL
#undef PTX
#undef PTX_TEXT
#undef SWEEP
#undef WHERE
#undef STRICT
#undef FAST_MATH_ULPS
#undef OR_FUSED
#endif
