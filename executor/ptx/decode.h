// How an instruction's text becomes an Instruction. Each group of instructions has a table of opcodes, and each
// entry a function that takes the modifiers and operands that it understands and returns the handler:
//
//   static Handler *decode_popc(Decoder *decoder) {
//     PtxType type = take_type(decoder, TYPES(PTX_B32) | TYPES(PTX_B64));
//     take_destination(decoder, PTX_U32);
//     take_source(decoder, type);
//     return type == PTX_B32 ? run_popc32 : run_popc64;
//   }
//
// Nothing is ever ignored. The entry does not match if its function returns NULL, if something that it requires is
// missing, or if a modifier or operand is left over; so the function need not check as it goes. The next entry
// with that opcode, in any table, then starts afresh. An instruction that no entry matches is unknown.
#pragma once

#include "executor/ptx/instruction.h"

// Name, spelling, and the bits that one value takes (all of a packed one).
#define PTX_TYPES(X) \
  X(PRED, "pred", 1) X(B1, "b1", 1) X(B8, "b8", 8) X(B16, "b16", 16) X(B32, "b32", 32) X(B64, "b64", 64) \
  X(B128, "b128", 128) X(U2, "u2", 2) X(U4, "u4", 4) X(U8, "u8", 8) X(U16, "u16", 16) X(U32, "u32", 32) \
  X(U64, "u64", 64) X(S2, "s2", 2) X(S4, "s4", 4) X(S8, "s8", 8) X(S16, "s16", 16) X(S32, "s32", 32) \
  X(S64, "s64", 64) X(U16X2, "u16x2", 32) X(S16X2, "s16x2", 32) X(F16, "f16", 16) X(F16X2, "f16x2", 32) \
  X(BF16, "bf16", 16) X(BF16X2, "bf16x2", 32) X(TF32, "tf32", 32) X(F32, "f32", 32) X(F32X2, "f32x2", 64) \
  X(F64, "f64", 64) X(E4M3, "e4m3", 8) X(E5M2, "e5m2", 8) X(E4M3X2, "e4m3x2", 16) X(E5M2X2, "e5m2x2", 16) \
  X(E2M1, "e2m1", 4) X(E2M3, "e2m3", 6) X(E3M2, "e3m2", 6) X(E2M1X2, "e2m1x2", 8) X(E2M3X2, "e2m3x2", 16) \
  X(E3M2X2, "e3m2x2", 16) X(UE8M0, "ue8m0", 8) X(UE8M0X2, "ue8m0x2", 16) X(UE4M3, "ue4m3", 8)

#define PTX_TYPE_NAME(name, spelling, bits) PTX_##name,
typedef enum { PTX_NO_TYPE, PTX_TYPES(PTX_TYPE_NAME) PTX_TYPE_COUNT } PtxType;

typedef uint64_t PtxTypeSet;
#define TYPES(type) ((PtxTypeSet)1 << (type))
#define ANY_TYPE (~TYPES(PTX_NO_TYPE))

unsigned ptx_type_bits(PtxType);
bool ptx_type_is_signed(PtxType); // s2 to s64, and s16x2

typedef enum {
  SPACE_GENERIC,
  SPACE_GLOBAL,
  SPACE_SHARED,  // .shared and .shared::cta
  SPACE_CLUSTER, // .shared::cluster
  SPACE_LOCAL,
  SPACE_CONST,
  SPACE_PARAM,
} Space;

typedef struct Decoder {
  Instruction *instruction; // set `details` and `convergence` here, where they are needed
  const void *data;         // from the table's entry
  Target target;
  struct DecoderState *state;
} Decoder;

// A table of these ends with {0}. opcodes.c lists the tables: add a line there for each new one.
typedef struct {
  const char *name; // the text before the first dot
  Handler *(*decode)(Decoder *);
  const void *data;
} Opcode;

// Makes the entry not match. Returns NULL, for `return reject(decoder);`.
Handler *reject(Decoder *);
// Zeroed memory that lives as long as the module. It becomes the instruction's `details`.
void *new_details(Decoder *, size_t size);

// Modifiers are named without their dot. Each call takes the leftmost one that fits and is not yet taken, so
// their order matters only among those of a kind: cvt's two types, mma's two layouts.
bool take_modifier(Decoder *, const char *name);
void require_modifier(Decoder *, const char *name);
// `choices` is like "rn|rz|rm|rp". Returns the index of the one taken, or `absent`.
int take_choice(Decoder *, const char *choices, int absent);
int require_choice(Decoder *, const char *choices); // 0 if there is none
// Takes a modifier that is all of `pattern`, in which each # stands for a number: "m#n#k#", "x#".
bool take_numbered(Decoder *, const char *pattern, unsigned *numbers);
// The leftmost type, which must be one of `allowed`. If not, the result is still one of `allowed`.
PtxType take_type(Decoder *, PtxTypeSet allowed);
PtxType peek_type(const Decoder *); // PTX_NO_TYPE if none is left
Space take_space(Decoder *);        // SPACE_GENERIC if there is none

// Operands are taken from left to right, and each is appended to the instruction's `operands`. The type gives a
// literal its bits (1.0 as PTX_F32; 1 as PTX_PRED), and says whether a register must be a predicate, 128 bits wide,
// or neither. ptxas checks the rest. A source may be a register, !predicate, literal, special register or the
// address of a variable. A destination may be `_`.
void take_source(Decoder *, PtxType);
void take_destination(Decoder *, PtxType);
// The `|p` after the destination just taken. Where there is none, appends `_` and returns false.
bool take_second_destination(Decoder *, PtxType);
// {a, b, ...} with exactly `count` elements. If `count` is 1, the braces are optional.
void take_source_vector(Decoder *, PtxType, unsigned count);
void take_sparse_source_vector(Decoder *, PtxType, unsigned count); // an element may be `_`, whose row is SINK_ROW
void take_destination_vector(Decoder *, PtxType, unsigned count);
// [base+offset], for read_addresses(). [a, {x, y}] counts as the two operands [a] and {x, y}.
void take_address(Decoder *);
// An integer literal. It is returned, and not appended.
int64_t take_integer(Decoder *);

// For video instructions; call these before taking the operand. The first returns "b0" for a.b0, or "". The second
// accepts -a, and says whether it is there. Otherwise an operand with either does not match.
const char *take_selector(Decoder *);
bool take_minus(Decoder *);

unsigned operands_left(const Decoder *);
unsigned next_vector_length(const Decoder *); // 0 if the next operand has no braces
bool next_is_literal(const Decoder *);
bool next_is_predicate(const Decoder *);
