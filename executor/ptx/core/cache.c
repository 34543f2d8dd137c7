// Instructions that steer the caches. Only discard can change what a kernel computes.
#include "executor/ptx/core/core.h"

static Handler *decode_prefetch(Decoder *decoder) {
  take_space(decoder);
  require_choice(decoder, "L1|L2|L2::evict_last|L2::evict_normal|tensormap");
  take_address(decoder);
  return run_nothing;
}

enum { CACHE_LINE_BYTES = 128 };

static Space take_cache_line(Decoder *decoder, const char *level) {
  Space space = take_modifier(decoder, "global") ? SPACE_GLOBAL : SPACE_GENERIC;
  require_modifier(decoder, level);
  take_address(decoder);
  if (take_integer(decoder) != CACHE_LINE_BYTES) reject(decoder);
  return space;
}

static Handler *decode_apply_priority(Decoder *decoder) {
  take_cache_line(decoder, "L2::evict_normal");
  return run_nothing;
}

static void run_discard(Warp *warp, const Instruction *instruction) {
  Row addresses;
  uint8_t *bytes[WARP_SIZE];
  read_addresses(warp, &instruction->operands[0], addresses);
  access_lanes(warp, instruction->details, addresses, bytes);
  FOR_LANES(lane, warp->active) memset(bytes[lane], UNINITIALIZED_BYTE, CACHE_LINE_BYTES);
}

static Handler *decode_discard(Decoder *decoder) {
  Access *access = new_details(decoder, sizeof *access);
  *access = (Access){.space = take_cache_line(decoder, "L2"), .size = CACHE_LINE_BYTES, .writes = true};
  return run_discard;
}

static void run_create_policy(Warp *warp, const Instruction *instruction) {
  WRITE_LANES(warp, &instruction->operands[0], lane, 0);
}

static Handler *decode_create_policy(Decoder *decoder) {
  enum { RANGE, FRACTIONAL, CONVERTED } form = require_choice(decoder, "range|fractional|cvt");
  take_destination(decoder, take_type(decoder, TYPES(PTX_B64)));
  if (form == CONVERTED) {
    require_modifier(decoder, "L2");
    take_source(decoder, PTX_B64);
    return run_create_policy;
  }
  require_choice(decoder, "L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged");
  take_choice(decoder, "L2::evict_first|L2::evict_unchanged", 0);
  if (form == RANGE) {
    take_modifier(decoder, "global");
    take_address(decoder);
    take_source(decoder, PTX_U32);
    take_source(decoder, PTX_U32);
  } else if (operands_left(decoder)) {
    take_source(decoder, PTX_F32);
  }
  return run_create_policy;
}

const Opcode cache_opcodes[] = {
    {"prefetch", decode_prefetch, NULL},
    {"prefetchu", decode_prefetch, NULL},
    {"applypriority", decode_apply_priority, NULL},
    {"discard", decode_discard, NULL},
    {"createpolicy", decode_create_policy, NULL},
    {0},
};
