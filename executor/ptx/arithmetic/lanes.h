// Most arithmetic instructions have one destination, whose value in a lane depends only on that lane's sources.
// Their handlers are made here from an expression in the sources `a`, `b`, `c` and `d`, and in `how`, which points
// to the instruction's details.
#pragma once

#include "executor/ptx/decode.h"

static inline const uint64_t *source_row(const Warp *warp, const Instruction *instruction, unsigned index) {
  return read_row(warp, &instruction->operands[index]);
}

#define LANE_FUNCTION(name, Details, ...) \
  static inline uint64_t name(const Details *how, uint64_t a, uint64_t b, uint64_t c, uint64_t d) { \
    (void)how, (void)a, (void)b, (void)c, (void)d; \
    return (__VA_ARGS__); \
  }

#define SOURCE_ROWS(warp, instruction) \
  const uint64_t *a = source_row(warp, instruction, 1), *b = source_row(warp, instruction, 2), \
                 *c = source_row(warp, instruction, 3), *d = source_row(warp, instruction, 4)

// For common instructions: all lanes are computed, so that the loop vectorises. `b` is often an immediate, and a loop
// of its own then spares the loads of that row.
#define VECTOR_HANDLER(name, Details, ...) \
  LANE_FUNCTION(name##_in_lane, Details, __VA_ARGS__) \
  VECTORIZED __attribute__((flatten)) static void name(Warp *warp, const Instruction *instruction) { \
    const Details how = *(const Details *)instruction->details; /* a copy, which no write to a row can change */ \
    SOURCE_ROWS(warp, instruction); \
    const uint64_t first_b = b[0]; \
    if (instruction->operands[2].is_immediate) \
      WRITE_LANES(warp, instruction->operands, lane, name##_in_lane(&how, a[lane], first_b, c[lane], d[lane])); \
    else \
      WRITE_LANES(warp, instruction->operands, lane, name##_in_lane(&how, a[lane], b[lane], c[lane], d[lane])); \
  }

// For the rest: only the active lanes are.
#define SCALAR_HANDLER(name, Details, ...) \
  LANE_FUNCTION(name##_in_lane, Details, __VA_ARGS__) \
  static void name(Warp *warp, const Instruction *instruction) { \
    SOURCE_ROWS(warp, instruction); \
    uint64_t *results = register_row(warp, &instruction->operands[0]); \
    FOR_LANES(lane, warp->active) \
      results[lane] = name##_in_lane(instruction->details, a[lane], b[lane], c[lane], d[lane]); \
  }

static inline uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

// Takes a destination and `count` sources of one type.
static inline void take_operands(Decoder *decoder, PtxType type, unsigned count) {
  take_destination(decoder, type);
  for (unsigned i = 0; i < count; i++) take_source(decoder, type);
}
