// An ALU instruction is a row of a table: a function of one lane, the types of its result and sources, and some traits.
// Integers reach the function at their true value and leave it unbounded, so one function serves every width, scalar or
// vector; wrapping, carries and saturation come afterwards. Floating-point values travel as their bits.
#pragma once

#include "executor/amdgcn/instruction.h"
#include "executor/common/soft.h"

enum { MAX_SOURCES = 4 };

// BIT is a lane's bit of a mask, or SCC.
typedef enum {
  NO_TYPE,
  BIT,
  U8,
  I8,
  U16,
  I16,
  U24,
  I24,
  U32,
  I32,
  U64,
  I64,
  F16,
  F32,
  F64,
  VALUE_TYPE_COUNT
} ValueType;

typedef struct {
  const char *name;
  unsigned bits;
  bool is_signed;
  const SoftFormat *format;
} ValueTypeInfo;

extern const ValueTypeInfo gcn_types[VALUE_TYPE_COUNT];
// From a suffix such as "f32". A "b32" is unsigned.
ValueType gcn_type_named(const char *name);

typedef enum {
  REVERSED = 1 << 0,     // the first two sources are written the other way round
  ACCUMULATES = 1 << 1,  // the destination is also the last source
  READS_SCC = 1 << 2,    // as the last source
  READS_VCC = 1 << 3,    // likewise
  SAVES_EXEC = 1 << 4,   // EXEC is the last source and takes the result; the destination takes its old value
  SCC_NONZERO = 1 << 5,  // SCC says that the result is not 0
  SCC_OVERFLOW = 1 << 6, // ... that it does not fit
  SCC_FIRST = 1 << 7,    // ... that it is the first source, and not the second
  WRITES_MASK = 1 << 8,  // a second destination takes the bit above each lane's result
  KEEPS_HALF = 1 << 9,   // a 16-bit result leaves the register's other half as it was, where most clear it
  HIGH_HALF = 1 << 10,   // and goes to the upper one
  PACKED = 1 << 11,      // the function applies to each half of the operands
  MIXED = 1 << 12,       // op_sel_hi says which sources are f16
  PICKS_WORDS = 1 << 13, // op_sel picks a word of each 64-bit source
  FLUSHES = 1 << 14,     // subnormal values count as zero, whatever the mode
  COPIES = 1 << 15,      // a move, which is most of unoptimised code and so has a short cut
  ROUGH = 1 << 16,       // an f64 result that is good only to 2^29 units in the last place
} Trait;

typedef struct Form Form;

typedef struct {
  Int128 in[MAX_SOURCES]; // 0 beyond the form's own
  const Form *form;
  unsigned index;
  uint32_t mode;
} Lane;

typedef Int128 Operation(const Lane *);

struct Form {
  const char *name;
  Operation *operation;
  ValueType result, sources[MAX_SOURCES];
  unsigned traits;
  unsigned parameter;
};

// A row is {FORM(name, operation, result, sources...)}, and then any traits and parameter.
#define FORM(opcode, function, result_type, ...) \
  .name = opcode, .operation = function, .result = result_type, .sources = {__VA_ARGS__}

// Defines an Operation by an expression in its sources a, b and c, and `lane`.
#define OPERATION(name, ...) \
  static Int128 name(const Lane *lane) { \
    const Int128 a = lane->in[0], b = lane->in[1], c = lane->in[2]; \
    (void)a, (void)b, (void)c; \
    return __VA_ARGS__; \
  }

// Each returns NULL for an opcode that is not its own. The form lasts as long as the module.
typedef const Form *FindForm(GcnModule *, const char *opcode);
FindForm gcn_find_integer_form, gcn_find_bit_form, gcn_find_float_form, gcn_find_division_form, gcn_find_compare_form;
FindForm gcn_find_form;

#define DEFINE_FORM_TABLE(finder, table) \
  const Form *finder(GcnModule *module, const char *opcode) { \
    (void)module; \
    const Form *form; \
    FIND_NAMED(form, table, opcode); \
    return form; \
  }

static inline uint64_t ones(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

static inline Int128 field_value(uint64_t bits, unsigned width, bool is_signed) {
  uint64_t sign = is_signed && width ? UINT64_C(1) << (width - 1) : 0;
  return (Int128)((bits & ones(width)) ^ sign) - sign;
}
static inline Int128 typed_value(ValueType type, uint64_t bits) {
  return field_value(bits, gcn_types[type].bits, gcn_types[type].is_signed);
}
static inline Int128 greatest_of(ValueType type) { return ones(gcn_types[type].bits - gcn_types[type].is_signed); }
static inline Int128 least_of(ValueType type) { return gcn_types[type].is_signed ? -greatest_of(type) - 1 : 0; }
static inline Int128 saturated(ValueType type, Int128 value) {
  return value < least_of(type) ? least_of(type) : value > greatest_of(type) ? greatest_of(type) : value;
}

// A floating-point source, and a result, under the lane's rounding and subnormal modes.
SoftNumber gcn_real(const Lane *, unsigned source);
double gcn_double(const Lane *, unsigned source);
uint64_t gcn_rounded(const Lane *, SoftNumber);
SoftNumber gcn_fused_sum(const Lane *);

// Which bits of a register an operand is.
typedef struct {
  unsigned shift, width;
} Selection;

typedef enum { REST_CLEARED, REST_SIGN, REST_KEPT } RestOfRegister;

// Data-parallel primitives: the first source comes from another lane.
typedef struct {
  int8_t from[LANES]; // -1 where there is none
  LaneMask enabled;
  bool reads_zero; // where there is none, or it is inactive; otherwise the lane writes nothing
} LaneShuffle;

// The details of a vector ALU instruction. Its operands are the destination, the mask if it writes one, the sources.
typedef struct {
  Form form;
  unsigned first_source, source_count;
  Selection sources[2][MAX_SOURCES]; // for each half of a packed instruction
  unsigned negated[2];               // likewise, a bit for each source
  Selection destination;
  RestOfRegister rest;
  bool clamps;
  const LaneShuffle *shuffle;
} VectorDetails;

// The place in the text of one of the form's sources.
static inline unsigned written_place(const Form *form, unsigned source) {
  return form->traits & REVERSED && source < 2 ? 1 - source : source;
}

// NULL unless the instruction has a DPP control.
const LaneShuffle *gcn_take_shuffle(Decoder *);
void gcn_give_alu_roles(Decoder *, const VectorDetails *);
Handler gcn_run_vector, gcn_run_copy, gcn_run_scalar;
