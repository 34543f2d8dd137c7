// Prints what surrounds a kernel's statements. The source needs no header of warpcheck's, except for HIP.
#include "suite/fuzz/printer.h"

#include "suite/cases/digest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void print_text(Printer *printer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(printer->out, format, arguments);
  va_end(arguments);
}

void start_line(Printer *printer, const char *format, ...) {
  fprintf(printer->out, "\n%*s", 2 * (int)printer->indent, "");
  va_list arguments;
  va_start(arguments, format);
  vfprintf(printer->out, format, arguments);
  va_end(arguments);
}

void print_prelude(FILE *out, Target target) {
  if (supports(target, feature_bits("amd"))) fputs("#include \"hip.cuh\"\n", out);
  fprintf(
      out,
      "typedef signed char s8; typedef short s16; typedef int s32; typedef long long s64; typedef __int128 s128;\n"
      "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;\n"
      "typedef unsigned __int128 u128; typedef float f32; typedef double f64;\n"
      "#define INLINE __device__ __forceinline__\n"
      "template <class To, class From> INLINE To as(From x) { To y; __builtin_memcpy((void *)&y, &x, sizeof y); return "
      "y; }\n"
      "template <class T> INLINE T input(const u64 *in, int row) { return as<T>(in[row * %d + threadIdx.x]); }\n"
      "template <class T> INLINE T &output(T *out, int slot) { return ((T *)__builtin_assume_aligned(out, "
      "64))[threadIdx.x * %d + slot]; }\n"
      "template <class T> INLINE T assumed(T x, T low, T high) { bool holds = x >= low && x <= high; "
      "__builtin_assume(holds); return x; }\n",
      THREADS, OUTPUT_SLOTS);
}

typedef struct {
  FILE *out;
  bool guarded;
  const void *printed[MAX_NODES];
  size_t count;
} Definitions;

static void define_once(Definitions *definitions, const void *identity, const char *text) {
  for (size_t i = 0; i < definitions->count; i++)
    if (definitions->printed[i] == identity) return;
  definitions->printed[definitions->count++] = identity;
  uint64_t guard = digest_bytes(0, text, strlen(text));
  if (definitions->guarded)
    fprintf(definitions->out, "#ifndef HAS_%" PRIx64 "\n#define HAS_%" PRIx64 "\n%s#endif\n", guard, guard, text);
  else
    fputs(text, definitions->out);
}

static void define_operation(Node *node, void *context) {
  if (node->form != FORM_operation) return;
  const Operation *operation = node->operation;
  if (operation->preamble) define_once(context, operation->preamble, operation->preamble);
  char parameters[64] = "", *end = parameters;
  for (unsigned i = 0; i < operation->arity; i++)
    end += sprintf(end, "%s%s %c", i ? ", " : "", device_type_name(operation->operands[i]), "abce"[i]);
  char *text = format_string("INLINE %s %s(%s) { %s }\n", device_type_name(operation->result), operation->function,
                             parameters, operation->body);
  define_once(context, operation, text);
  free(text);
}

void print_operations(FILE *out, const Program *program, bool guarded) {
  visit_nodes(program->root, define_operation, &(Definitions){.out = out, .guarded = guarded});
}

static void list_item(Printer *printer, const char **separator, bool as_parameter, const char *type,
                      const char *pointer) {
  print_text(printer, "%s", *separator);
  if (as_parameter) print_text(printer, "%s %s", type, pointer);
  *separator = ", ";
}

void print_context(Printer *printer, const Uses *uses, bool as_parameters, const char *separator) {
  for (Type type = 0; type < TYPE_COUNT; type++) {
    if (!uses->output_slots[type]) continue;
    list_item(printer, &separator, as_parameters, device_type_name(type), "*");
    print_text(printer, "out_%s", device_type_name(type));
  }
  if (uses->inputs) {
    list_item(printer, &separator, as_parameters, "const u64", "*__restrict__ ");
    print_text(printer, "in");
  }
  for (unsigned slot = 0; slot < PARAMETERS; slot++) {
    if (!(uses->parameters >> slot & 1)) continue;
    list_item(printer, &separator, as_parameters, "u64", "");
    print_text(printer, "p%u", slot);
  }
  for (Array array = 0; array < ARRAY_COUNT; array++) {
    if (!(uses->arrays >> array & 1)) continue;
    list_item(printer, &separator, as_parameters, device_type_name(printer->program->array_types[array]), "*");
    print_text(printer, array == ARRAY_LOCAL ? "local" : "shared");
  }
}

typedef struct {
  Printer printer;
  unsigned rows;
} Preparation;

static void prepare_node(Node *node, void *context) {
  Preparation *preparation = context;
  Printer *printer = &preparation->printer;
  if (node->form == FORM_input) printer->input_rows[node_id(printer, node)] = preparation->rows++;
  if (node->form == FORM_call) print_function(printer, node);
}

static void declare_state(Printer *printer, const Uses *uses) {
  const Type *types = printer->program->array_types;
  for (unsigned slot = 0; slot < MAX_VARIABLES; slot++)
    if (uses->variables >> slot & 1) start_line(printer, "%s v%u = 0;", variable_type(printer, slot), slot);
  if (uses->arrays >> ARRAY_LOCAL & 1)
    start_line(printer, "%s local[%d] = {};", device_type_name(types[ARRAY_LOCAL]), LOCAL_ELEMENTS);
  if (uses->arrays >> ARRAY_SHARED & 1)
    start_line(printer, "__shared__ %s shared[%d]; shared[threadIdx.x] = 0; __syncthreads();",
               device_type_name(types[ARRAY_SHARED]), THREADS);
}

void print_kernel(FILE *out, const Program *program, const char *symbol) {
  Preparation preparation = {.printer = {.out = out, .program = program}};
  Printer *printer = &preparation.printer;
  visit_nodes(program->root, prepare_node, &preparation);

  Uses uses = uses_of(program->root), parameters = uses;
  parameters.arrays = 0;
  start_line(printer, "extern \"C\" __global__ void %s(", symbol);
  print_context(printer, &parameters, true, "");
  print_text(printer, ") {");
  printer->indent++;
  declare_state(printer, &uses);
  print_statement(printer, program->root);
  print_text(printer, "\n}\n");
}
