// Each mover is written once for any width, and then built for each, so that the width is a constant in its loop.
#include "executor/ptx/core/movers.h"

#include "executor/common/memory.h"

#define FOR_ANY_WIDTH __attribute__((always_inline)) static inline

typedef struct {
  unsigned bytes;
  bool is_signed;
} Width;

#define READ_AS(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))

FOR_ANY_WIDTH uint64_t read_element(Width width, const uint8_t *from) {
  if (width.bytes == 1) return width.is_signed ? (uint64_t)(int8_t)*from : *from;
  if (width.bytes == 2) return width.is_signed ? (uint64_t)READ_AS(int16_t, from) : READ_AS(uint16_t, from);
  if (width.bytes == 4) return width.is_signed ? (uint64_t)READ_AS(int32_t, from) : READ_AS(uint32_t, from);
  return READ_AS(uint64_t, from);
}

FOR_ANY_WIDTH void gather(Width width, uint64_t *restrict values, uint8_t *const *restrict bytes, size_t offset) {
  _Pragma("GCC unroll 8") FOR_ALL_LANES(lane) values[lane] = read_element(width, bytes[lane] + offset);
}

FOR_ANY_WIDTH void scatter(Width width, uint8_t *const *bytes, size_t offset, const uint64_t *values, LaneMask lanes) {
  FOR_LANES(lane, lanes) memcpy(bytes[lane] + offset, &values[lane], width.bytes);
}

FOR_ANY_WIDTH void read_evenly(Width width, Warp *warp, const PtxOperand *destination, const uint8_t *first,
                               size_t step) {
  if (step == 0) {
    uint64_t value = read_element(width, first);
    WRITE_LANES(warp, destination, lane, value);
  } else if (step == width.bytes) {
    WRITE_LANES(warp, destination, lane, read_element(width, first + (size_t)lane * width.bytes));
  } else {
    uint64_t *row = register_row(warp, destination);
    FOR_LANES(lane, warp->active) row[lane] = read_element(width, first + lane * step);
  }
}

FOR_ANY_WIDTH void write_evenly(Width width, uint8_t *first, size_t step, const uint64_t *values, LaneMask lanes) {
  FOR_LANES(lane, lanes) memcpy(first + lane * step, &values[lane], width.bytes);
}

FOR_ANY_WIDTH void load_global(Width width, Warp *warp, const Access *access, const PtxOperand *operands) {
  const uint64_t *bases = read_row(warp, &operands[1]), offset = operands[1].offset;
  uint64_t *row = register_row(warp, &operands[0]);
  ReadableRange range = readable_around(warp, access, bases[__builtin_ctz(warp->active)] + offset);
  FOR_LANES(lane, warp->active) {
    uint64_t address = bases[lane] + offset;
    bool needs_check = address - range.start >= range.count || address % width.bytes;
    row[lane] =
        read_element(width, RARELY(needs_check) ? access_lane(warp, access, lane, address) : host_bytes(address));
  }
}

#define DEFINE_MOVERS(name, ...) \
  static void gather_##name(uint64_t *restrict values, uint8_t *const *restrict bytes, size_t offset) { \
    gather((Width){__VA_ARGS__}, values, bytes, offset); \
  } \
  static void scatter_##name(uint8_t *const *bytes, size_t offset, const uint64_t *values, LaneMask lanes) { \
    scatter((Width){__VA_ARGS__}, bytes, offset, values, lanes); \
  } \
  VECTORIZED static void read_evenly_##name(Warp *warp, const PtxOperand *destination, const uint8_t *first, \
                                            size_t step) { \
    read_evenly((Width){__VA_ARGS__}, warp, destination, first, step); \
  } \
  static void write_evenly_##name(uint8_t *first, size_t step, const uint64_t *values, LaneMask lanes) { \
    write_evenly((Width){__VA_ARGS__}, first, step, values, lanes); \
  } \
  VECTORIZED static void load_global_##name(Warp *warp, const Access *access, const PtxOperand *operands) { \
    load_global((Width){__VA_ARGS__}, warp, access, operands); \
  } \
  static const Movers name##_movers = {gather_##name, scatter_##name, read_evenly_##name, write_evenly_##name, \
                                       load_global_##name};

DEFINE_MOVERS(u8, 1, false)
DEFINE_MOVERS(s8, 1, true)
DEFINE_MOVERS(u16, 2, false)
DEFINE_MOVERS(s16, 2, true)
DEFINE_MOVERS(u32, 4, false)
DEFINE_MOVERS(s32, 4, true)
DEFINE_MOVERS(b64, 8, false)

const Movers *movers_for(unsigned element_bytes, bool is_signed) {
  static const Movers *const movers[][2] = {
      {&u8_movers, &s8_movers}, {&u16_movers, &s16_movers}, {&u32_movers, &s32_movers}, {&b64_movers, &b64_movers}};
  return movers[__builtin_ctz(element_bytes)][is_signed];
}
