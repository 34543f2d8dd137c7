// What the core's instructions share with one another and with the parser.
#pragma once

#include "executor/ptx/machine.h"

#define INTEGER_TYPES(bits) (TYPES(PTX_B##bits) | TYPES(PTX_U##bits) | TYPES(PTX_S##bits))
#define ADDRESS_TYPES (TYPES(PTX_U32) | TYPES(PTX_U64))

static inline uint64_t low_bits_mask(unsigned bits) { return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1; }

// The upper half of a 128-bit operand.
static inline PtxOperand upper_half(PtxOperand operand) {
  operand.place += sizeof(Row);
  return operand;
}

static inline bool is_sink(PtxOperand operand) { return operand.place == SINK_ROW * sizeof(Row); }

// control.c: for instructions that only tune performance.
Handler run_nothing;

// call.c
Handler run_return;

// builtins.c: functions that the driver provides. Each argument and the result is an integer or a pointer.
enum { MAX_BUILTIN_ARGUMENTS = 5 };
typedef struct Builtin {
  const char *name;
  unsigned argument_count;
  uint64_t (*call)(Warp *, int lane, const uint64_t *arguments);
} Builtin;
const Builtin *find_builtin(const PtxExecutor *, Text name);

// special.c. `component` is what follows the dot. The handler's `details` are the register.
typedef struct SpecialRegister SpecialRegister;
const SpecialRegister *find_special_register(Text name, Text component, bool is_predicate);
Handler run_read_special;

// ordering.c
typedef struct {
  bool strong, acquires, releases;
} Ordering;
// .relaxed, .acquire, .release or .acq_rel, and the scope. `strong` says whether there was an order.
Ordering take_ordering(Decoder *);
// Passes on what a strong access to these bytes synchronises. Call it after the access.
void order_access(Warp *, int lane, const uint8_t *bytes, Ordering, bool reads, bool writes);

// load_store.c
unsigned take_vector_length(Decoder *); // .v2, .v4 or .v8; otherwise 1
// .L2::cache_hint with its operand, which comes last.
void take_cache_policy(Decoder *);
