// The DPP controls, each a function from a lane to the lane that it reads, or to -1. A row is 16 lanes, and a bank is
// the same 4 lanes of every row.
#include "executor/amdgcn/alu/alu.h"

enum { ROW = 16, BANK = 4, NO_LANE = -1 };

#define CONTROL(name, expression) \
  static int name(int lane, int amount) { \
    const int place = lane % ROW, row = lane - place; \
    (void)amount, (void)row; \
    return expression; \
  }

CONTROL(within_quad, lane - lane % 4 + (amount >> 2 * (lane % 4) & 3))
CONTROL(row_left, place + amount < ROW ? lane + amount : NO_LANE)
CONTROL(row_right, place >= amount ? lane - amount : NO_LANE)
CONTROL(row_rotate, row + (place + ROW - amount % ROW) % ROW)
CONTROL(row_mirror, lane ^ (ROW - 1))
CONTROL(half_row_mirror, lane ^ (ROW / 2 - 1))
CONTROL(row_share, row + amount % ROW)
CONTROL(row_broadcast, amount == ROW - 1 ? row - 1 : lane >= LANES / 2 ? LANES / 2 - 1 : NO_LANE)
CONTROL(wave_left, lane + 1 < LANES ? lane + 1 : NO_LANE)
CONTROL(wave_right, lane - 1)
CONTROL(wave_rotate_left, (lane + 1) % LANES)
CONTROL(wave_rotate_right, (lane + LANES - 1) % LANES)

static const struct {
  const char *name;
  int (*source)(int lane, int amount);
} controls[] = {
    {"row_shl", row_left},
    {"row_shr", row_right},
    {"row_ror", row_rotate},
    {"row_mirror", row_mirror},
    {"row_half_mirror", half_row_mirror},
    {"row_newbcast", row_share},
    {"row_bcast", row_broadcast},
    {"wave_shl", wave_left},
    {"wave_shr", wave_right},
    {"wave_rol", wave_rotate_left},
    {"wave_ror", wave_rotate_right},
};

static const LaneShuffle *new_shuffle(Decoder *decoder, int (*source)(int, int), int amount) {
  LaneShuffle *shuffle = arena_allocate(&decoder->module->arena, sizeof *shuffle);
  uint64_t rows = gcn_take_number(decoder, "row_mask", 0xf), banks = gcn_take_number(decoder, "bank_mask", 0xf);
  shuffle->reads_zero = gcn_take_modifier(decoder, "bound_ctrl"); // both :0 and :1 set the bit
  for (int lane = 0; lane < LANES; lane++) {
    shuffle->from[lane] = (int8_t)source(lane, amount);
    shuffle->enabled |= (rows >> lane / ROW & banks >> lane % ROW / BANK & 1) << lane;
  }
  return shuffle;
}

const LaneShuffle *gcn_take_shuffle(Decoder *decoder) {
  if (!strstr(decoder->statement->name, "_dpp")) return NULL;
  for (size_t i = 0; i < COUNT_OF(controls); i++) {
    const char *amount = gcn_take_modifier(decoder, controls[i].name);
    if (amount)
      return new_shuffle(decoder, controls[i].source, *amount ? (uint8_t)gcn_evaluate(decoder->module, amount) : 0);
  }
  unsigned selectors = gcn_take_list(decoder, "quad_perm", 2, ~0U);
  if (selectors == ~0U) gcn_reject(decoder, "that DPP control");
  return new_shuffle(decoder, within_quad, (uint8_t)selectors);
}
