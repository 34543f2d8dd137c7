// Literals and constant expressions. Compilers emit only signed literals, but inline PTX may use C's operators.
// Integers are 64 bits wide, and unsigned if either operand is. Floating-point literals take only a sign.
#include "executor/common/soft.h"
#include "executor/ptx/parse/lexer.h"

#include <errno.h>
#include <stdlib.h>

static bool is_integer(Literal literal) { return literal.kind == LITERAL_SIGNED || literal.kind == LITERAL_UNSIGNED; }

static Literal parse_literal(Lexer *lexer) {
  if (accept_token(lexer, "WARP_SZ")) return (Literal){LITERAL_SIGNED, WARP_SIZE};
  if (lexer->token.kind != TOKEN_NUMBER) unexpected_token(lexer);
  Text text = lexer->token.text;
  int prefix = text.length > 2 && text.start[0] == '0' ? text.start[1] | 0x20 : 0;
  Literal literal = {LITERAL_SIGNED, 0};
  char *end;
  errno = 0;
  if (prefix == 'f' || prefix == 'd') {
    literal = (Literal){prefix == 'f' ? LITERAL_F32 : LITERAL_F64, strtoull(text.start + 2, &end, 16)};
  } else {
    literal.bits = prefix == 'b' ? strtoull(text.start + 2, &end, 2) : strtoull(text.start, &end, 0);
    if (errno) syntax_error(lexer, "%.*s does not fit in 64 bits", TEXT_ARGUMENTS(text));
    if (*end == 'U' || literal.bits > INT64_MAX) literal.kind = LITERAL_UNSIGNED;
    if (*end == '.' || *end == 'e' || *end == 'E')
      literal = (Literal){LITERAL_F64, soft_from_double(&soft_f64, strtod(text.start, &end), SOFT_NEAREST_EVEN)};
    end += *end == 'U';
  }
  if (end != text.start + text.length) unexpected_token(lexer);
  next_token(lexer);
  return literal;
}

static Literal require_integer(Lexer *lexer, Literal literal) {
  if (!is_integer(literal)) syntax_error(lexer, "expected an integer");
  return literal;
}

static bool is_less(uint64_t a, uint64_t b, bool is_signed) { return is_signed ? (int64_t)a < (int64_t)b : a < b; }

static uint64_t quotient(uint64_t a, uint64_t b, bool is_signed) {
  if (!is_signed) return a / b;
  return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

// Name, spelling, precedence, value.
#define OPERATORS(X) \
  X(times, "*", 10, a * b) \
  X(over, "/", 10, quotient(a, b, is_signed)) \
  X(modulo, "%", 10, a % b) \
  X(plus, "+", 9, a + b) \
  X(minus, "-", 9, a - b) \
  X(left, "<<", 8, a << (b & 63)) \
  X(right, ">>", 8, is_signed ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63)) \
  X(less, "<", 7, is_less(a, b, is_signed)) \
  X(greater, ">", 7, is_less(b, a, is_signed)) \
  X(at_most, "<=", 7, !is_less(b, a, is_signed)) \
  X(at_least, ">=", 7, !is_less(a, b, is_signed)) \
  X(equal, "==", 6, a == b) \
  X(unequal, "!=", 6, a != b) \
  X(bit_and, "&", 5, a & b) \
  X(bit_xor, "^", 4, a ^ b) \
  X(bit_or, "|", 3, a | b) \
  X(both, "&&", 2, a && b) \
  X(either, "||", 1, a || b)

#define DEFINE_OPERATOR(name, spelling, precedence, value) \
  static uint64_t apply_##name(uint64_t a, uint64_t b, bool is_signed) { \
    (void)is_signed; \
    return value; \
  }
OPERATORS(DEFINE_OPERATOR)

typedef struct {
  const char *spelling;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t, bool is_signed);
} Operator;

static const Operator *peek_operator(const Lexer *lexer) {
#define LIST_OPERATOR(name, spelling, precedence, value) {spelling, precedence, apply_##name},
  static const Operator operators[] = {OPERATORS(LIST_OPERATOR)};
  if (at_token(lexer, ",") || at_token(lexer, ";")) return NULL;
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    if (at_token(lexer, operators[i].spelling)) return &operators[i];
  return NULL;
}

static Literal parse_conditional(Lexer *, int depth);

static Literal parse_unary(Lexer *lexer, int depth) {
  if (++depth > MAX_EXPRESSION_DEPTH)
    syntax_error(lexer, "an expression is more than %d deep" OUR_LIMIT, MAX_EXPRESSION_DEPTH);
  if (accept_token(lexer, "+")) return parse_unary(lexer, depth);
  if (accept_token(lexer, "!"))
    return (Literal){LITERAL_SIGNED, !require_integer(lexer, parse_unary(lexer, depth)).bits};
  if (accept_token(lexer, "~"))
    return (Literal){LITERAL_UNSIGNED, ~require_integer(lexer, parse_unary(lexer, depth)).bits};
  if (accept_token(lexer, "-")) {
    Literal literal = parse_unary(lexer, depth);
    uint64_t sign = soft_sign_bit(literal.kind == LITERAL_F32 ? &soft_f32 : &soft_f64);
    return (Literal){literal.kind, is_integer(literal) ? -literal.bits : literal.bits ^ sign};
  }
  if (!accept_token(lexer, "(")) return parse_literal(lexer);
  bool to_signed = accept_token(lexer, ".s64");
  if (to_signed || accept_token(lexer, ".u64")) {
    expect_token(lexer, ")");
    return (Literal){to_signed ? LITERAL_SIGNED : LITERAL_UNSIGNED,
                     require_integer(lexer, parse_unary(lexer, depth)).bits};
  }
  Literal literal = parse_conditional(lexer, depth);
  expect_token(lexer, ")");
  return literal;
}

static Literal parse_binary(Lexer *lexer, int lowest_precedence, int depth) {
  Literal left = parse_unary(lexer, depth);
  for (const Operator *found = peek_operator(lexer); found && found->precedence >= lowest_precedence;
       found = peek_operator(lexer)) {
    require_integer(lexer, left);
    next_token(lexer);
    Literal right = require_integer(lexer, parse_binary(lexer, found->precedence + 1, depth));
    if (!right.bits && (found->apply == apply_over || found->apply == apply_modulo))
      syntax_error(lexer, "division by zero");
    if (right.kind == LITERAL_UNSIGNED && found->apply != apply_right) left.kind = LITERAL_UNSIGNED;
    left.bits = found->apply(left.bits, right.bits, left.kind == LITERAL_SIGNED);
  }
  return left;
}

static Literal parse_conditional(Lexer *lexer, int depth) {
  Literal condition = parse_binary(lexer, 0, depth);
  if (!accept_token(lexer, "?")) return condition;
  Literal if_true = parse_conditional(lexer, depth + 1);
  expect_token(lexer, ":");
  Literal if_false = parse_conditional(lexer, depth + 1);
  return condition.bits ? if_true : if_false;
}

Literal parse_constant(Lexer *lexer) { return parse_conditional(lexer, 0); }

uint64_t parse_integer(Lexer *lexer) { return require_integer(lexer, parse_constant(lexer)).bits; }

uint64_t parse_number(Lexer *lexer, uint64_t limit) {
  uint64_t number = require_integer(lexer, parse_literal(lexer)).bits;
  if (number > limit) syntax_error(lexer, "%ju is above the limit of %ju", (uintmax_t)number, (uintmax_t)limit);
  return number;
}

bool literal_bits(Literal literal, PtxType type, uint64_t *bits) {
  if (type == PTX_PRED) {
    *bits = literal.bits ? ALL_LANES : 0;
    return is_integer(literal);
  }
  *bits = literal.bits;
  if (is_integer(literal)) return !literal.bits || (type != PTX_F32 && type != PTX_F64);
  const SoftFormat *from = literal.kind == LITERAL_F32 ? &soft_f32 : &soft_f64;
  const SoftFormat *to = ptx_type_bits(type) == 32 ? &soft_f32 : &soft_f64;
  if (from != to) *bits = soft_convert(to, from, literal.bits, SOFT_NEAREST_EVEN);
  return ptx_type_bits(type) == 32 || ptx_type_bits(type) == 64;
}
