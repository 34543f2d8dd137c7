// Makes operations of the rows of the elementwise lists. Packed and narrow floating-point operands travel in unsigned
// integers. Rows are left out whose result depends on their company: a product that may be fused with a later sum, and
// whatever reads the sign of a NaN. So is int/fold, whose rows aim at known bugs.
#include "suite/fuzz/operation.h"

#include "suite/cases/elementwise_inputs.h"
#include "suite/cases/elementwise_spelling.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const CaseFile fuzz_operators_cases, fuzz_extensions_cases, int_operator_cases, int_intrinsic_cases,
    int_ptx_cases, float_operator_cases, float_intrinsic_cases, float_half_cases, float_ptx_cases,
    convert_intrinsic_cases, convert_ptx_cases, math_libdevice_cases;

static const char half_headers[] = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n";
static const char vector_types[] =
    "template <class T, int n> using Vector = T __attribute__((ext_vector_type(n)));\n"
    "using vector_s8x4 = Vector<s8, 4>; using vector_s16x2 = Vector<s16, 2>;\n"
    "using vector_u8x4 = Vector<u8, 4>; using vector_u16x2 = Vector<u16, 2>;\n"
    "using vector_f16x2 = Vector<_Float16, 2>; using vector_bf16x2 = Vector<__bf16, 2>;\n"
    "using vector_f32x2 = Vector<f32, 2>;\n"
    "template <class V, class T> INLINE V with_element(V v, u32 i, T value) { v[i] = value; return v; }\n";

typedef struct {
  const CaseFile *file;
  unsigned weight;
  bool by_type;
  const char *wanted, *unwanted; // regular expressions, for a row's name
  const char *preamble;
} Source;

static const Source sources[GROUP_COUNT] = {
    [GROUP_OPERATORS] = {&fuzz_operators_cases, 40, true, "", "^$", NULL},
    {&int_operator_cases, 14, true, "", "^$", NULL},
    {&fuzz_extensions_cases, 14, false, "", "^$", vector_types},
    {&int_intrinsic_cases, 6, false, "", "^$", NULL},
    {&int_ptx_cases, 4, false, "", "^$", NULL},
    {&float_operator_cases, 4, false, "", "mul|div", NULL},
    {&float_intrinsic_cases, 3, false, "_r[nzud]$|^saturatef", "rsqrt", NULL},
    {&float_half_cases, 3, false, "", "^hmul2?_[hb]|operators|div|sqrt|exp|log|e[45]m[23]", half_headers},
    {&float_ptx_cases, 2, false, "", "approx|tanh|ex2|sign", NULL},
    {&convert_intrinsic_cases, 4, false, "", "^$", NULL},
    {&convert_ptx_cases, 1, false, "", "^$", NULL},
    {&math_libdevice_cases, 2, false, "^(sqrt|trunc|floor|ceil|l*rint|l*round|fabs|fmin|fmax|fdim|fma)f?$", "^$", NULL},
};

const char *device_type_name(Type type) { return type == TYPE_b1 ? "bool" : type_info[type].name; }

OperandKind plain_kind(Type type) {
  return (OperandKind){type == TYPE_b1 ? TYPE_u8 : type, 1, type_info[type].bits, STYLE_NUMBER};
}

static bool is_class(OperandSpelling spelling) { return strncmp(spelling.type, "__", 2) == 0; }

// Gives TYPE_COUNT for a kind that generated kernels cannot hold, or whose type has values that it excludes.
static Type carrier_of(OperandKind kind, OperandSpelling spelling) {
  static const Type carriers[] = {TYPE_b1,  TYPE_s8,  TYPE_u8,  TYPE_s16, TYPE_u16, TYPE_s32,
                                  TYPE_u32, TYPE_s64, TYPE_u64, TYPE_f32, TYPE_f64};
  if (kind.style == STYLE_UNIFORM) return TYPE_COUNT;
  if (is_class(spelling)) return kind.elements == 1 ? TYPE_u16 : TYPE_u32;
  for (size_t i = 0; i < COUNT_OF(carriers); i++)
    if (strcmp(spelling.type, device_type_name(carriers[i])) == 0)
      return kind.bits * kind.elements == (unsigned)type_info[carriers[i]].bits ? carriers[i] : TYPE_COUNT;
  return TYPE_COUNT;
}

static const char operand_names[MAX_OPERANDS] = {'a', 'b', 'c', 'e'};

static void write_assembly(FILE *out, const Operation *operation, const Spelling *spelling) {
  fprintf(out, "%s d; asm(%s", spelling->result.type, spelling->assembly ? spelling->assembly : spelling->mnemonic);
  if (spelling->mnemonic) fprintf(out, " \" %%0%.*s;\"", 4 * (int)operation->arity, ", %1, %2, %3, %4");
  fprintf(out, " : \"=%s\"(d) :", spelling->result.constraint);
  for (unsigned i = 0; i < operation->arity; i++)
    fprintf(out, "%s \"%s\"(%c)", i ? "," : "", spelling->operands[i].constraint, operand_names[i]);
  fputs("); return d;", out);
}

// The lambda's parameters hide the function's, and have the row's own types.
static void write_class_expression(FILE *out, const Operation *operation, const Spelling *spelling) {
  fprintf(out, "return as<%s>([](", device_type_name(operation->result));
  for (unsigned i = 0; i < operation->arity; i++)
    fprintf(out, "%s%s %c", i ? ", " : "", spelling->operands[i].type, operand_names[i]);
  fprintf(out, ") { return (%s)(%s); }(", spelling->result.type, spelling->expression);
  for (unsigned i = 0; i < operation->arity; i++)
    fprintf(out, "%sas<%s>(%c)", i ? ", " : "", spelling->operands[i].type, operand_names[i]);
  fputs("));", out);
}

static char *body_of(const Operation *operation, const Spelling *spelling) {
  bool has_class = is_class(spelling->result);
  for (unsigned i = 0; i < operation->arity; i++) has_class |= is_class(spelling->operands[i]);
  char *body = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&body, &size);
  if (!out) die("out of memory");
  if (!spelling->expression)
    write_assembly(out, operation, spelling);
  else if (has_class)
    write_class_expression(out, operation, spelling);
  else
    fprintf(out, "return %s;", spelling->expression);
  fclose(out);
  return body;
}

static void add_row(OperationGroup *group, const Source *source, const Case *test) {
  const Elementwise *row = test->parameters;
  Operation operation = {.row = row, .preamble = source->preamble};
  operation.result = carrier_of(row->result, row->spelling->result);
  if (row->constants || operation.result == TYPE_COUNT) return;
  bool has_floats = is_float(row->result.type);
  for (unsigned i = 0; i < MAX_OPERANDS && row->operands[i].elements; i++, operation.arity++) {
    operation.kinds[i] = row->operands[i];
    operation.operands[i] = carrier_of(row->operands[i], row->spelling->operands[i]);
    if (operation.operands[i] == TYPE_COUNT) return;
    has_floats |= is_float(row->operands[i].type);
  }
  operation.features = feature_bits(source->file->features) | feature_bits(test->features) |
                       feature_bits(has_floats ? "strict-floats" : NULL);
  operation.name = format_string("%s/%s", source->file->name, test->kernel);
  char *function = strdup(source == &sources[GROUP_OPERATORS] ? test->kernel : operation.name);
  for (char *slash = function; (slash = strchr(slash, '/'));) *slash = '_';
  operation.function = function;
  operation.body = body_of(&operation, row->spelling);
  PUSH(group->operations, operation);
}

static OperationGroup read_source(const Source *source) {
  OperationGroup group = {.weight = source->weight, .by_type = source->by_type};
  regex_t wanted, unwanted;
  if (regcomp(&wanted, source->wanted, REG_EXTENDED | REG_NOSUB) ||
      regcomp(&unwanted, source->unwanted, REG_EXTENDED | REG_NOSUB))
    die("a pattern for the rows of %s is no regular expression", source->file->name);
  for (const Case *test = source->file->cases; test < source->file->cases + source->file->count; test++)
    if (regexec(&wanted, test->kernel, 0, NULL, 0) == 0 && regexec(&unwanted, test->kernel, 0, NULL, 0) != 0)
      add_row(&group, source, test);
  regfree(&wanted);
  regfree(&unwanted);
  return group;
}

const OperationGroup *elementwise_groups(void) {
  static OperationGroup groups[GROUP_COUNT];
  for (size_t i = 0; i < GROUP_COUNT && !groups[GROUP_COUNT - 1].weight; i++) groups[i] = read_source(&sources[i]);
  return groups;
}

const Operation *everyday_operation(const char *stem, Type type) {
  const OperationGroup *group = &elementwise_groups()[GROUP_OPERATORS];
  char function[32];
  snprintf(function, sizeof function, "%s_%s", stem, type_info[type].name);
  for (size_t i = 0; i < group->operations.count; i++)
    if (strcmp(group->operations.items[i].function, function) == 0) return &group->operations.items[i];
  return NULL;
}

const Operation *taming_operation(Type type, unsigned step) {
  static const char *const stems[TAMING_STEPS] = {"tame_0", "tame_1", "tame_2"};
  return everyday_operation(stems[step], type);
}

static bool read_operand(OperandKind kind, uint64_t bits, unsigned part, Scalar *scalar) {
  if (kind.style == STYLE_PACKED) bits = bits >> part * kind.bits & type_mask(kind.type);
  if (!is_float(kind.type)) {
    scalar->integer = kind.style == STYLE_WORD ? bits : (s128)fitted(kind, bits);
    return true;
  }
  scalar->real = number_value(kind.type, bits);
  return fitted(kind, bits) == bits;
}

bool apply_row(const Operation *operation, const uint64_t operands[MAX_OPERANDS], uint64_t *result) {
  const Elementwise *row = operation->row;
  Type type = row->result.type;
  *result = 0;
  for (unsigned part = 0; part < row->result.elements; part++) {
    Sample sample = {.type = type, .part = part};
    for (unsigned i = 0; i < operation->arity; i++)
      if (!read_operand(row->operands[i], operands[i], part, &sample.operands[i])) return false;
    row->reference(&sample);
    if (sample.excluded || sample.ulps > 0 || sample.relative > 0 || sample.absolute > 0) return false;
    // A NaN's payload is unspecified, and in an integer it would show.
    if (is_float(type) && !is_float(operation->result) && isnan(sample.result.real)) return false;
    uint64_t bits = is_float(type) ? number_bits(type, sample.result.real) : sample.result.integer & type_mask(type);
    *result |= bits << part * row->result.bits;
  }
  return true;
}
