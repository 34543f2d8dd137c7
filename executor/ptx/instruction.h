// A decoded instruction, and the registers that its handler works on.
//
// One call of a handler runs an instruction for a whole warp. A register is a row with one 64-bit element for each
// lane, and an immediate is a constant row, so a handler is a loop over lanes that the host compiler vectorises.
// Bits above the width of an operand's type are unspecified: truncate what you read. Inactive lanes hold arbitrary
// values; computing with them is harmless (unless it can trap, as a division can), since writes are masked.
#pragma once

#include "support/support.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WARP_SIZE = 32 };
typedef uint32_t LaneMask;
typedef uint64_t Row[WARP_SIZE];
#define ALL_LANES UINT32_MAX

#define FOR_ALL_LANES(lane) for (int lane = 0; lane < WARP_SIZE; lane++)
// For a loop in which no lane reads what another writes. GCC vectorises a loop over rows only when told so, and the
// few vectors of a row then stay in the host's registers if it is unrolled.
#ifdef __clang__
#define FOR_INDEPENDENT_LANES(lane) FOR_ALL_LANES(lane)
#else
#define FOR_INDEPENDENT_LANES(lane) _Pragma("GCC ivdep") _Pragma("GCC unroll 8") FOR_ALL_LANES(lane)
#endif
#define FOR_LANES(lane, mask) \
  for (LaneMask lane##_rest = (mask), lane; lane##_rest && (lane = __builtin_ctz(lane##_rest), true); \
       lane##_rest &= lane##_rest - 1)

// 1 << lane. Indexing this vectorises where a shift would not.
extern const LaneMask lane_bit[WARP_SIZE];

static inline uint64_t by_lane(LaneMask lanes, int lane, uint64_t if_in_mask, uint64_t otherwise) {
  return lanes & lane_bit[lane] ? if_in_mask : otherwise;
}

// The architecture that the code was built for, which is also the generation to model: sm_90a is {90, 'a'}.
typedef struct {
  unsigned sm;
  char suffix; // 'a', 'f' or 0
} Target;

// Laid out so that read_row() needs no branch. A 128-bit operand also has the next row.
typedef struct {
  uintptr_t place;     // the offset of a register's row in its frame, or the address of an immediate's
  int64_t offset;      // of an address
  int8_t is_immediate; // all ones, or 0
  int8_t is_temporary; // likewise. Its inactive lanes may be written too: see parse/temporaries.c
  uint8_t bits;        // a register's declared width: 1 for a predicate, 64 for an immediate
  bool negated;        // !p, or a video instruction's -a
  bool is_destination;
} PtxOperand;

// An instruction's operands can be indexed up to this count even where it has fewer. The rest mean nothing.
enum { READABLE_OPERANDS = 5 };

static inline PtxOperand register_at(uint32_t row, unsigned bits) {
  return (PtxOperand){.place = row * sizeof(Row), .bits = bits};
}

static inline PtxOperand immediate_at(const uint64_t *row) {
  return (PtxOperand){.place = (uintptr_t)row, .is_immediate = -1, .bits = 64};
}

// What a handler sees of its warp. machine.h has the rest: blocks, barriers and scheduling.
typedef struct Warp {
  Row *registers;  // of the running function
  LaneMask active; // the lanes that run this instruction, after its guard; never empty
  LaneMask carry;  // the flag of add.cc and its kin
  Target target;
  unsigned index;                        // within the block
  const struct Instruction *instruction; // the one running
  struct Machine *machine;
  struct Block *block;
  struct WarpState *state;
} Warp;

typedef struct Instruction Instruction;
typedef void Handler(Warp *, const Instruction *);

// Which lanes the scheduler gathers at an instruction before it calls the handler.
typedef enum {
  CONVERGENCE_ANY,
  CONVERGENCE_WHOLE_WARP, // .aligned, with all 32 lanes, as for mma. If only some can come, that is a fault.
  CONVERGENCE_LIVE_LANES, // .aligned, but lanes that have exited are excused, as for bar.sync
} Convergence;

struct Instruction {
  Handler *run;
  const PtxOperand *operands; // in the order in which the decoder took them, with vectors flattened
  const void *details;        // the decoder's own: static data, or the result of new_details()
  const Instruction *target;  // of a bra, which the scheduler runs itself; otherwise NULL
  PtxOperand guard;
  bool guarded;
  bool closes_loop; // a branch back into a loop whose own back edge is no branch (parse/order.c)
  bool executed;    // in the latest launch
  uint16_t operand_count;
  Convergence convergence;
  uint32_t rank; // its place in the order in which diverged lanes are run
  // The next instruction's rank, if the same lanes can run it with no look at a guard, a target or convergence.
  // Otherwise UINT32_MAX. It is 0 where no other path can be waiting.
  uint32_t straight_on_rank;
  uint32_t line;
  const char *mnemonic;
};

// Ends the launch with EXEC_FAULT, and adds the instruction, its line, the block and the thread to the message.
// `lane` may be ANY_LANE. It does not return, so a handler must hold no allocation of its own.
enum { ANY_LANE = -1 };
_Noreturn void warp_fault(Warp *, int lane, const char *format, ...) PRINTF_LIKE(3, 4);
// The same with EXEC_UNRESOLVED, for a gap in this executor that shows only at run time.
_Noreturn void warp_unresolved(Warp *, const char *format, ...) PRINTF_LIKE(2, 3);

static inline const uint64_t *read_row(const Warp *warp, const PtxOperand *operand) {
  return (const uint64_t *)(((uintptr_t)warp->registers & ~(intptr_t)operand->is_immediate) + operand->place);
}

static inline uint64_t *register_row(Warp *warp, const PtxOperand *operand) {
  return (uint64_t *)((uint8_t *)warp->registers + operand->place);
}

// Sets the active lanes. A destination may also be a source, so read all sources first, and never pass a
// register's own row as `values`. Where a register may be wider than the type (ld, cvt), extend to 64 bits.
void write_row(Warp *, const PtxOperand *, const uint64_t *values);

// WRITE_LANES(warp, &operands[0], lane, a[lane] + b[lane]) evaluates the expression for all lanes, active or not.
// It writes as it goes, so of a register the expression may read only that lane.
#define WRITE_LANES(warp, operand, lane, ...) \
  do { \
    const PtxOperand *destination_ = (operand); \
    uint64_t *row_ = register_row(warp, destination_); \
    LaneMask active_ = (warp)->active | (LaneMask)destination_->is_temporary; \
    if (active_ == ALL_LANES) { \
      FOR_INDEPENDENT_LANES(lane) row_[lane] = (__VA_ARGS__); \
    } else { \
      FOR_INDEPENDENT_LANES(lane) row_[lane] = by_lane(active_, lane, (__VA_ARGS__), row_[lane]); \
    } \
  } while (0)

// A predicate is a mask, kept in the first element of its row. Use only these two on it.
static inline LaneMask read_predicate(const Warp *warp, const PtxOperand *operand) {
  return (LaneMask)read_row(warp, operand)[0] ^ -(LaneMask)operand->negated;
}

static inline void write_predicate(Warp *warp, const PtxOperand *operand, LaneMask value) {
  uint64_t *mask = register_row(warp, operand);
  *mask = (*mask & ~warp->active) | (value & warp->active);
}
