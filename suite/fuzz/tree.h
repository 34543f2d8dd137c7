// A generated kernel is a tree, which is printed as source (print.h) and evaluated for its right results
// (evaluate.h). A parent converts each child to the type that it needs, and no form can refer to anything out of scope,
// so any node can take the place of its parent. That makes reduction (edit.h) simple.
#pragma once

#include "suite/fuzz/operation.h"

enum {
  MAX_NODES = 2048,
  MAX_CHILDREN = 24,
  MAX_VARIABLES = 32,
  PARAMETERS = 4,
  OUTPUT_SLOTS = 8, // of each type, for each thread
  LOCAL_ELEMENTS = 8,
  LOOP_LIMIT = 7, // a mask for a loop's bound
  SWITCH_ARMS = 3,
};

// X(name, how it is spelled), with its children in capitals.
#define EXPRESSION_FORMS(X) \
  X(constant, "bits") \
  X(input, "a load of `values`") \
  X(parameter, "the kernel parameter `slot`") \
  X(thread, "threadIdx.x >> slot") \
  X(variable, "v<slot>") \
  X(cast, "(type)VALUE") \
  X(operation, "function(OPERANDS...)") \
  X(choice, "CONDITION ? FIRST : SECOND") \
  X(assumed, "VALUE, which the compiler is told lies between `bits` and `highest`") \
  X(load, "array<slot>[INDEX]")
#define STATEMENT_FORMS(X) \
  X(block, "{ STATEMENTS... }") \
  X(assign, "v<slot> = VALUE") \
  X(output, "out_<type of VALUE>[slot] = VALUE") \
  X(store, "array<slot>[INDEX] = VALUE") \
  X(atomic, "atomicOperation(&shared[INDEX], VALUE)") \
  X(barrier, "__syncthreads()") \
  X(if, "if (CONDITION) FIRST else SECOND") \
  X(switch, "switch (VALUE % 4) { ARMS... }, of which those in `bits` fall through") \
  X(loop, "for (v<slot> = 0; v<slot> < (BOUND & LOOP_LIMIT); v<slot>++) BODY, unrolled as `bits` says") \
  X(leave, "goto the end of the block that is `slot` blocks further out, or of the function") \
  X(call, "BODY, moved to a function that gets and returns its variables as `bits` says")

#define FORM_ENUMERATOR(name, spelling) FORM_##name,
typedef enum { EXPRESSION_FORMS(FORM_ENUMERATOR) STATEMENT_FORMS(FORM_ENUMERATOR) FORM_COUNT } Form;

typedef enum { ARRAY_LOCAL, ARRAY_SHARED, ARRAY_COUNT } Array;
typedef enum { ATOMIC_ADD, ATOMIC_XOR, ATOMIC_MAX, ATOMIC_COUNT } Atomic;

// How a call's variables travel. It is `bits` modulo PASSING_COUNT; the rest of `bits` seeds the details.
typedef enum {
  PASS_STRUCT,
  PASS_PACKED,
  PASS_ALIGNED,
  PASS_UNION,
  PASS_POINTER,
  PASS_REFERENCES,
  PASSING_COUNT
} Passing;

typedef struct Node Node;
struct Node {
  Form form;
  Type type; // of an expression
  unsigned slot;
  uint64_t bits, highest;
  const Operation *operation;
  Node *children[MAX_CHILDREN];
  unsigned count;

  Values values; // of an input; of any other expression, what it gave when last evaluated
  Threads ran;   // for which threads that is
  bool undefined;
  unsigned repairs;
};

typedef struct {
  Target target;
  Type variable_types[MAX_VARIABLES], array_types[ARRAY_COUNT];
  Atomic atomic; // only one kind, so that their order cannot show
  uint64_t parameters[PARAMETERS];
  Node *root;
  size_t node_count;
  Node nodes[MAX_NODES];
} Program;

// What a part of a program refers to.
typedef struct {
  uint32_t variables, parameters, arrays; // sets of slots
  unsigned inputs;
  uint8_t output_slots[TYPE_COUNT];
} Uses;

Node *new_node(Program *, Form, Type, unsigned slot);
Node *add_child(Node *parent, Node *child); // returns the parent

static inline bool is_expression(const Node *node) { return node->form < FORM_block; }
static inline Passing passing_of(const Node *call) { return call->bits % PASSING_COUNT; }
static inline unsigned array_length(Array array) { return array == ARRAY_LOCAL ? LOCAL_ELEMENTS : THREADS; }
static inline Type output_type(const Node *output) {
  return output->children[0]->type == TYPE_b1 ? TYPE_u8 : output->children[0]->type;
}

// Visits children before their parent.
typedef void NodeVisitor(Node *, void *context);
void visit_nodes(Node *, NodeVisitor *, void *context);

Uses uses_of(Node *);
// Whether a statement does nothing, and is not printed.
bool is_empty(const Node *);
// A statement becomes empty. An expression becomes an input that gives the values that it gave.
void drop_node(Node *);
