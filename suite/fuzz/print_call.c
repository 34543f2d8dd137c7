// Prints calls. A call means no more than its body, but the body's variables travel to a function and back: in a
// struct, by value or through a pointer, in one member of a union, or as references. Only a union's active member is
// ever read.
#include "suite/fuzz/printer.h"

const char *const passing_names[PASSING_COUNT] = {"struct", "packed-struct", "aligned-struct",
                                                  "union",  "pointer",       "references"};

typedef struct {
  size_t id;
  Passing passing;
  Uses uses;
  Random random; // for the details
  bool has_arrays, may_inline;
} Signature;

#define EACH_VARIABLE(slot, signature) \
  for (unsigned slot = 0; slot < MAX_VARIABLES; slot++) \
    if ((signature)->uses.variables >> slot & 1)

static Signature signature_of(const Printer *printer, const Node *call) {
  Signature signature = {node_id(printer, call), passing_of(call), uses_of(call->children[0]), .random = {call->bits}};
  signature.has_arrays = random_below(&signature.random, 3) == 0;
  signature.may_inline = random_below(&signature.random, 5) == 0;
  return signature;
}

// How many of the call's variables below `limit` have the same type as this one.
static unsigned count_alike(const Printer *printer, const Signature *signature, unsigned slot, unsigned limit) {
  const Type *types = printer->program->variable_types;
  unsigned count = 0;
  EACH_VARIABLE (other, signature) count += other < limit && types[other] == types[slot];
  return count;
}

static void print_field(Printer *printer, const Signature *signature, unsigned slot, const char *record) {
  print_text(printer, "%s%s", record, signature->passing == PASS_UNION ? "active." : "");
  if (signature->has_arrays)
    print_text(printer, "all_%s[%u]", variable_type(printer, slot), count_alike(printer, signature, slot, slot));
  else
    print_text(printer, "v%u", slot);
}

static void declare_fields(Printer *printer, const Signature *signature) {
  EACH_VARIABLE (slot, signature) {
    const char *type = variable_type(printer, slot);
    if (!signature->has_arrays)
      print_text(printer, " %s v%u;", type, slot);
    else if (count_alike(printer, signature, slot, slot) == 0)
      print_text(printer, " %s all_%s[%u];", type, type, count_alike(printer, signature, slot, MAX_VARIABLES));
  }
}

static void declare_record(Printer *printer, Signature *signature) {
  static const char *const heads[PASSING_COUNT] = {[PASS_STRUCT] = "struct",
                                                   [PASS_PACKED] = "struct __attribute__((packed))",
                                                   [PASS_ALIGNED] = "struct alignas(16)",
                                                   [PASS_UNION] = "union",
                                                   [PASS_POINTER] = "struct"};
  static const char *const other_types[] = {"u8", "s16", "s32", "f32", "u64", "f64"};
  bool is_union = signature->passing == PASS_UNION;
  start_line(printer, "%s Record%zu {%s", heads[signature->passing], signature->id, is_union ? " struct {" : "");
  declare_fields(printer, signature);
  if (is_union) {
    print_text(printer, " } active; struct {");
    for (uint64_t left = 1 + random_below(&signature->random, 4); left > 0; left--)
      print_text(printer, " %s m%u;", other_types[random_below(&signature->random, COUNT_OF(other_types))],
                 (unsigned)left);
    print_text(printer, " } other;");
  }
  print_text(printer, " };");
}

static void pack(Printer *printer, const Signature *signature, const char *record) {
  EACH_VARIABLE (slot, signature) {
    print_text(printer, " ");
    print_field(printer, signature, slot, record);
    print_text(printer, " = v%u;", slot);
  }
}

static void unpack(Printer *printer, const Signature *signature, const char *record, bool declare) {
  EACH_VARIABLE (slot, signature) {
    print_text(printer, " %s%sv%u = ", declare ? variable_type(printer, slot) : "", declare ? " " : "", slot);
    print_field(printer, signature, slot, record);
    print_text(printer, ";");
  }
}

static void print_references(Printer *printer, const Signature *signature, bool as_parameters) {
  const char *separator = "";
  EACH_VARIABLE (slot, signature) {
    print_text(printer, "%s%s%sv%u", separator, as_parameters ? variable_type(printer, slot) : "",
               as_parameters ? " &" : "", slot);
    separator = ", ";
  }
  print_context(printer, &signature->uses, as_parameters, separator);
}

static void print_head(Printer *printer, const Signature *signature) {
  size_t id = signature->id;
  start_line(printer, "static __device__ %s", signature->may_inline ? "" : "__attribute__((noinline)) ");
  if (signature->passing == PASS_REFERENCES) {
    print_text(printer, "void function%zu(", id);
    print_references(printer, signature, true);
  } else {
    if (signature->passing == PASS_POINTER)
      print_text(printer, "void function%zu(Record%zu *r", id, id);
    else
      print_text(printer, "Record%zu function%zu(Record%zu r", id, id, id);
    print_context(printer, &signature->uses, true, ", ");
  }
  print_text(printer, ") {");
}

void print_function(Printer *printer, const Node *call) {
  Signature signature = signature_of(printer, call);
  bool has_record = signature.passing != PASS_REFERENCES, by_pointer = signature.passing == PASS_POINTER;
  if (has_record) declare_record(printer, &signature);
  print_head(printer, &signature);
  if (has_record) unpack(printer, &signature, by_pointer ? "r->" : "r.", true);
  printer->indent++;
  print_statement(printer, call->children[0]);
  printer->indent--;
  if (has_record) {
    start_line(printer, " ");
    pack(printer, &signature, by_pointer ? "r->" : "r.");
    if (!by_pointer) print_text(printer, " return r;");
  }
  start_line(printer, "}\n");
}

void print_call(Printer *printer, const Node *call) {
  Signature signature = signature_of(printer, call);
  if (signature.passing == PASS_REFERENCES) {
    start_line(printer, "function%zu(", signature.id);
    print_references(printer, &signature, false);
    print_text(printer, ");");
    return;
  }
  start_line(printer, "{ Record%zu s;", signature.id);
  pack(printer, &signature, "s.");
  print_text(printer, signature.passing == PASS_POINTER ? " function%zu(&s" : " s = function%zu(s", signature.id);
  print_context(printer, &signature.uses, false, ", ");
  print_text(printer, ");");
  unpack(printer, &signature, "s.", false);
  print_text(printer, " }");
}
