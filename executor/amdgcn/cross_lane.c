// Instructions that move values between lanes, or between a lane and a scalar register. The ds_ ones go through the
// LDS crossbar without touching its memory, and so need an s_waitcnt. An inactive lane gives them 0.
#include "executor/amdgcn/hazards.h"

#include <stdlib.h>

static unsigned chosen_lane(Wave *wave, const Instruction *instruction) {
  return gcn_read_scalar(wave, &instruction->operands[2]) % LANES;
}

static void read_from_lane(Wave *wave, const Instruction *instruction, unsigned lane) {
  uint64_t values[LANES];
  gcn_read_lanes(wave, &instruction->operands[1], values);
  gcn_write_scalar(wave, &instruction->operands[0], values[lane]);
}

static void run_read_lane(Wave *wave, const Instruction *instruction) {
  read_from_lane(wave, instruction, chosen_lane(wave, instruction));
}

static void run_read_first_lane(Wave *wave, const Instruction *instruction) {
  read_from_lane(wave, instruction, active_lanes(wave) ? __builtin_ctzll(active_lanes(wave)) : 0);
}

static void run_write_lane(Wave *wave, const Instruction *instruction) {
  uint64_t values[LANES];
  gcn_read_lanes(wave, &instruction->operands[1], values);
  gcn_write_lanes(wave, &instruction->operands[0], values, UINT64_C(1) << chosen_lane(wave, instruction));
}

static void run_swap(Wave *wave, const Instruction *instruction) {
  uint64_t values[2][LANES];
  for (unsigned i = 0; i < 2; i++) gcn_read_lanes(wave, &instruction->operands[i], values[i]);
  for (unsigned i = 0; i < 2; i++) gcn_write_lanes(wave, &instruction->operands[i], values[1 - i], active_lanes(wave));
}

// Each active lane either pulls from its partner or pushes to it.
static void exchange(Wave *wave, const Instruction *instruction, const uint64_t partners[LANES], bool pushes) {
  uint64_t values[LANES], results[LANES] = {0};
  LaneMask active = active_lanes(wave);
  gcn_read_lanes(wave, &instruction->operands[instruction->operand_count - 1], values);
  EACH_LANE(lane, active) {
    if (pushes)
      results[partners[lane]] = values[lane];
    else if (active >> partners[lane] & 1)
      results[lane] = values[partners[lane]];
  }
  gcn_issue(wave, 1 << QUEUE_LDS, &instruction->operands[0]);
  EACH_LANE(lane, active) gcn_scatter(wave, &instruction->operands[0], lane, &results[lane]);
}

static void exchange_by_address(Wave *wave, const Instruction *instruction, bool pushes) {
  uint64_t partners[LANES], offset = *(const uint64_t *)instruction->details;
  gcn_read_lanes(wave, &instruction->operands[1], partners);
  for (unsigned lane = 0; lane < LANES; lane++) partners[lane] = (partners[lane] + offset) / 4 % LANES;
  exchange(wave, instruction, partners, pushes);
}

static void run_pull(Wave *wave, const Instruction *instruction) { exchange_by_address(wave, instruction, false); }
static void run_push(Wave *wave, const Instruction *instruction) { exchange_by_address(wave, instruction, true); }
static void run_swizzle(Wave *wave, const Instruction *instruction) {
  exchange(wave, instruction, instruction->details, false);
}

static void give_lane_roles(Decoder *decoder) {
  gcn_give_valu_roles(decoder, 1);
  Operand *operands = decoder->instruction->operands;
  if (is_vector(&operands[1])) gcn_give_role(&operands[1], READS_ONE_LANE);
  gcn_give_role(&operands[2], READS_LANE_NUMBER);
}

static void give_swap_roles(Decoder *decoder) {
  gcn_give_valu_roles(decoder, 2);
  for (unsigned i = 0; i < 2; i++) gcn_give_role(&decoder->instruction->operands[i], VALU_READS);
}

static void take_offset(Decoder *decoder) {
  gcn_give_memory_roles(decoder, 1);
  uint64_t offset = gcn_take_number(decoder, "offset", 0);
  gcn_set_details(decoder, &offset, sizeof offset);
}

// A character for each of a lane's low five bits, the highest first: 0, 1, p to preserve it, or i to invert it.
static unsigned apply_bit_pattern(const char *pattern, unsigned lane) {
  for (unsigned bit = 16; bit && *pattern; bit /= 2, pattern++)
    lane = *pattern == '0' ? lane & ~bit : *pattern == '1' ? lane | bit : *pattern == 'i' ? lane ^ bit : lane;
  return lane;
}

// The assembler's macro: swizzle(MODE, ARGUMENTS...).
static unsigned swizzled_lane(Decoder *decoder, const char *macro, unsigned lane) {
  if (skip_prefix(&macro, "swizzle(BITMASK_PERM,\"")) return apply_bit_pattern(macro, lane);
  unsigned numbers[4] = {0};
  const char *comma = strchr(macro, ',');
  for (size_t i = 0; i < COUNT_OF(numbers) && comma; i++, comma = strchr(comma + 1, ','))
    numbers[i] = strtoul(comma + 1, NULL, 10);
  if (starts_with(macro, "swizzle(QUAD_PERM,")) return lane - lane % 4 + numbers[lane % 4];
  if (starts_with(macro, "swizzle(SWAP,")) return lane ^ numbers[0];
  if (starts_with(macro, "swizzle(REVERSE,")) return lane ^ (numbers[0] - 1);
  if (starts_with(macro, "swizzle(BROADCAST,")) return (lane & -numbers[0]) + numbers[1];
  gcn_reject(decoder, macro);
}

static void take_swizzle(Decoder *decoder) {
  gcn_give_memory_roles(decoder, 1);
  const char *macro = gcn_take_modifier(decoder, "offset");
  uint64_t partners[LANES];
  for (unsigned lane = 0; lane < LANES; lane++)
    partners[lane] = (macro ? swizzled_lane(decoder, macro, lane) : apply_bit_pattern("00000", lane)) % LANES;
  gcn_set_details(decoder, partners, sizeof partners);
}

static const struct CrossLane {
  const char *name;
  Handler *run;
  unsigned operands;
  void (*finish)(Decoder *);
} opcodes[] = {
    {"v_readlane_b32", run_read_lane, 3, give_lane_roles},
    {"v_readfirstlane_b32", run_read_first_lane, 2, give_lane_roles},
    {"v_writelane_b32", run_write_lane, 3, give_lane_roles},
    {"v_swap_b32", run_swap, 2, give_swap_roles},
    {"ds_bpermute_b32", run_pull, 3, take_offset},
    {"ds_permute_b32", run_push, 3, take_offset},
    {"ds_swizzle_b32", run_swizzle, 2, take_swizzle},
};

Handler *gcn_decode_cross_lane(Decoder *decoder) {
  const struct CrossLane *found;
  FIND_NAMED(found, opcodes, decoder->opcode);
  if (!found) return NULL;
  gcn_take_operands(decoder, found->operands);
  if (decoder->instruction->operands[0].count != 1) gcn_reject(decoder, "a destination of that size");
  found->finish(decoder);
  return found->run;
}
