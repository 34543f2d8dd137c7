// Decoding one function. body.c reads statements, scope.c keeps their names, statement.c reads an instruction as it is
// written, decode.c matches it against the opcode tables, order.c ranks the result for the scheduler, and
// temporaries.c lets short-lived registers share rows.
#pragma once

#include "executor/ptx/parse/declaration.h"

enum { MAX_MODIFIERS = 32, MAX_OPERANDS = 512 };

typedef enum {
  TERM_SINK,
  TERM_REGISTER,
  TERM_LITERAL,
  TERM_SYMBOL, // a variable or a function
  TERM_NAME,   // anything else: a label, a special register, or a mistake
} TermKind;

// One value within an operand.
typedef struct {
  TermKind kind;
  Text name, selector; // the selector is what follows a dot
  Symbol *symbol;
  uint32_t row;
  Literal literal;
  int64_t offset;
  bool inverted, minus;
} Term;

typedef enum { SHAPE_PLAIN, SHAPE_AFTER_BAR, SHAPE_VECTOR, SHAPE_ADDRESS, SHAPE_LIST } Shape;

typedef struct {
  Shape shape;
  size_t first, count; // its terms
} WrittenOperand;

typedef struct {
  Text opcode;
  Text modifiers[MAX_MODIFIERS];
  unsigned modifier_count;
  VECTOR(WrittenOperand) operands;
  VECTOR(Term) terms;
} Statement;

typedef struct {
  Text name;
  uint32_t scope;
  uint32_t instruction;
  Text *targets; // of a .branchtargets list
  uint32_t target_count;
} Label;

// A branch whose label may not have been seen yet.
typedef struct {
  Text name;
  uint32_t scope, instruction;
  bool indexed;
  Branch *branch;
} LabelUse;

typedef struct {
  uint32_t parent;
  size_t first_binding;
} Scope;

typedef struct {
  Arena arena;
  Map plain, ranges;
  size_t longest_prefix;             // of any range so far
  VECTOR(struct Binding *) bindings; // those in scope, innermost last
} LocalNames;

typedef struct {
  const Branch *branch; // or NULL
  bool continues;       // control can reach the next instruction
  bool is_target;       // of a branch
  bool is_lanewise;     // see opcodes.h
} Flow;

typedef struct {
  Lexer lexer;
  PtxModule *module;
  Function *function;
  LocalNames local_names;
  VECTOR(Scope) scopes;
  uint32_t scope;
  VECTOR(Label) labels;
  VECTOR(LabelUse) label_uses;
  size_t label_searches;
  VECTOR(Text) names;
  VECTOR(Instruction) instructions;
  VECTOR(Flow) flows; // one for each instruction
  Statement statement;
  uint32_t used_bytes; // the mask of a pragma, for the next instruction; otherwise 0
} BodyParser;

void open_scope(BodyParser *);
void close_scope(BodyParser *);
void declare_local(BodyParser *, Symbol *);
// The innermost symbol of that name, or NULL. For one of a range of registers, `*index` is its number.
Symbol *look_up(const BodyParser *, Text name, uint32_t *index);

void emit_instruction(BodyParser *, Instruction, Flow);

// Reads the modifiers and operands after `opcode`, up to the semicolon, into the parser's `statement`.
void parse_statement(BodyParser *, Text opcode);
PtxOperand parse_guard(BodyParser *);
// Emits `statement`. `instruction` has its guard and line already.
void decode_statement(BodyParser *, Instruction instruction);

// False if that would take more than MAX_FLOW_STEPS.
bool rank_instructions(Instruction *, const Flow *, uint32_t count);
// After ranking. The rows before `first_row_of_body` are those of every frame, and the parameters.
void share_temporary_rows(Function *, const Flow *, uint32_t first_row_of_body);
