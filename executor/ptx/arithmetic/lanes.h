// Most arithmetic instructions have one destination, whose value in a lane depends only on that lane's sources.
// Their handlers are made here from an expression in the sources `a`, `b`, `c` and `d`, and in `how`, which points
// to the instruction's details.
#pragma once

#include "executor/ptx/decode.h"

// Operand `index`, or the first source where the instruction has no such operand.
static inline const uint64_t *source_row(const Warp *warp, const Instruction *instruction, unsigned index) {
  return read_row(warp, &instruction->operands[index < instruction->operand_count ? index : 1]);
}

#define LANE_HANDLER(name, Details, for_lanes, ...) \
  static void name(Warp *warp, const Instruction *instruction) { \
    __attribute__((unused)) const Details *how = instruction->details; \
    const uint64_t *a_row = source_row(warp, instruction, 1), *b_row = source_row(warp, instruction, 2); \
    const uint64_t *c_row = source_row(warp, instruction, 3), *d_row = source_row(warp, instruction, 4); \
    Row results; \
    for_lanes { \
      __attribute__((unused)) uint64_t a = a_row[lane], b = b_row[lane], c = c_row[lane], d = d_row[lane]; \
      results[lane] = (__VA_ARGS__); \
    } \
    write_row(warp, &instruction->operands[0], results); \
  }

// For common instructions: all lanes are computed, so that the loop vectorises.
#define VECTOR_HANDLER(name, Details, ...) \
  VECTORIZED __attribute__((flatten)) LANE_HANDLER(name, Details, FOR_INDEPENDENT_LANES(lane), __VA_ARGS__)
// For the rest: only the active lanes are.
#define SCALAR_HANDLER(name, Details, ...) LANE_HANDLER(name, Details, FOR_LANES(lane, warp->active), __VA_ARGS__)

static inline uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

// Takes a destination and `count` sources of one type.
static inline void take_operands(Decoder *decoder, PtxType type, unsigned count) {
  take_destination(decoder, type);
  for (unsigned i = 0; i < count; i++) take_source(decoder, type);
}
