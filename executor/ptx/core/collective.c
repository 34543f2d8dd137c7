// Warp collectives with a member mask: shfl, vote, match, redux, elect and bar.warp.sync.
//
// Members may arrive at different times and at different instructions of the same kind. So each lane leaves its
// input in the warp's Exchange and parks. When the last live member has come, the results are computed for all of
// them, and each lane copies its own into its own instruction's destination.
#include "executor/ptx/core/core.h"
#include "executor/ptx/core/reduction.h"

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } ShuffleMode;
typedef enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT } VoteMode;

typedef struct Collective Collective;
struct Collective {
  // Sets the members' `results` and `predicates`.
  void (*combine)(Warp *, const Collective *, LaneMask members);
  int mode;
  PtxType type; // of the input
  bool absolute, keeps_nan;
  int value_operand, predicate_operand, input_operand; // or ABSENT. The member mask is always the last.
};
enum { ABSENT = -1 };

static bool same_kind(const Collective *a, const Collective *b) {
  return a == b || (a->combine == b->combine && a->mode == b->mode && a->type == b->type &&
                    a->absolute == b->absolute && a->keeps_nan == b->keeps_nan);
}

static void share_result(Exchange *exchange, LaneMask members, uint64_t value, LaneMask predicates) {
  FOR_LANES(lane, members) exchange->results[lane] = value;
  exchange->predicates = (exchange->predicates & ~members) | (predicates & members);
}

static LaneMask lanes_with_value(const Exchange *exchange, LaneMask members, uint64_t value) {
  LaneMask found = 0;
  FOR_ALL_LANES(lane) found |= exchange->values[lane] == value ? lane_bit[lane] : 0;
  return found & members;
}

// A value from a lane that takes no part is undefined.
static void combine_shuffle(Warp *warp, const Collective *kind, LaneMask members) {
  (void)kind;
  Exchange *exchange = &warp->state->exchange;
  FOR_LANES(lane, members) {
    unsigned source = exchange->sources[lane];
    exchange->results[lane] = members & lane_bit[source] ? exchange->values[source] : UNINITIALIZED_BITS;
  }
}

static void choose_sources(Warp *warp, const Instruction *instruction, ShuffleMode mode) {
  Exchange *exchange = &warp->state->exchange;
  const uint64_t *steps = read_row(warp, &instruction->operands[3]),
                 *bounds = read_row(warp, &instruction->operands[4]);
  exchange->predicates &= ~warp->active;
  FOR_LANES(lane, warp->active) {
    int self = lane, step = steps[lane] & 31, segment = bounds[lane] >> 8 & 31;
    int first = self & segment, limit = first | (bounds[lane] & 31 & ~segment);
    const int sources[] = {[SHUFFLE_UP] = self - step,
                           [SHUFFLE_DOWN] = self + step,
                           [SHUFFLE_BUTTERFLY] = self ^ step,
                           [SHUFFLE_INDEX] = first | (step & ~segment)};
    bool in_range = mode == SHUFFLE_UP ? sources[mode] >= limit : sources[mode] <= limit;
    exchange->sources[lane] = in_range ? sources[mode] : self;
    exchange->predicates |= (LaneMask)in_range << lane;
  }
}

static void combine_vote(Warp *warp, const Collective *kind, LaneMask members) {
  Exchange *exchange = &warp->state->exchange;
  LaneMask yes = lanes_with_value(exchange, members, 1);
  const bool outcomes[] = {
      [VOTE_ALL] = yes == members, [VOTE_ANY] = yes, [VOTE_UNIFORM] = !yes || yes == members, [VOTE_BALLOT] = false};
  share_result(exchange, members, yes, outcomes[kind->mode] ? ALL_LANES : 0);
}

static void combine_match_any(Warp *warp, const Collective *kind, LaneMask members) {
  (void)kind;
  Exchange *exchange = &warp->state->exchange;
  FOR_LANES(lane, members) exchange->results[lane] = lanes_with_value(exchange, members, exchange->values[lane]);
}

static void combine_match_all(Warp *warp, const Collective *kind, LaneMask members) {
  (void)kind;
  Exchange *exchange = &warp->state->exchange;
  bool agree = lanes_with_value(exchange, members, exchange->values[__builtin_ctz(members)]) == members;
  share_result(exchange, members, agree ? members : 0, agree ? ALL_LANES : 0);
}

static void combine_redux(Warp *warp, const Collective *kind, LaneMask members) {
  enum { MAGNITUDE = 0x7fffffff, F32_INFINITY = 0x7f800000, CANONICAL_NAN = 0x7fffffff };
  Exchange *exchange = &warp->state->exchange;
  uint64_t total = CANONICAL_NAN;
  bool saw_nan = false;
  FOR_LANES(lane, members) {
    uint64_t value = kind->absolute ? exchange->values[lane] & MAGNITUDE : exchange->values[lane];
    bool starts = kind->type != PTX_F32 && (int)lane == __builtin_ctz(members);
    total = starts ? value : reduce_pair(kind->mode, kind->type, total, value, false);
    saw_nan |= (value & MAGNITUDE) > F32_INFINITY;
  }
  share_result(exchange, members, kind->keeps_nan && saw_nan ? CANONICAL_NAN : total, 0);
}

static void combine_elect(Warp *warp, const Collective *kind, LaneMask members) {
  (void)kind;
  share_result(&warp->state->exchange, members, __builtin_ctz(members), members & -members);
}

static void combine_barrier(Warp *warp, const Collective *kind, LaneMask members) {
  (void)kind;
  synchronize_lanes(warp, members);
}

static void complete_collectives(Warp *warp, const Collective *kind) {
  Exchange *exchange = &warp->state->exchange;
  for (LaneMask rest = warp->active & exchange->waiting; rest;) {
    LaneMask mask = exchange->members[__builtin_ctz(rest)], members = mask & warp->state->live, present = 0;
    FOR_LANES(lane, members & exchange->waiting) {
      if (exchange->members[lane] == mask && same_kind(exchange->kinds[lane], kind)) present |= lane_bit[lane];
    }
    rest &= ~present;
    if (present != members) continue;
    kind->combine(warp, kind, members);
    // The manual promises no order here, but cooperative groups acquire in one lane and tell the rest by a shuffle.
    race_share_acquired(races_of(warp), threads_of(warp, members));
    exchange->waiting &= ~members;
    exchange->finished |= members;
  }
}

static LaneMask resume_collective(Warp *warp, const Instruction *instruction) {
  const Collective *kind = instruction->details;
  Exchange *exchange = &warp->state->exchange;
  complete_collectives(warp, kind);
  LaneMask finished = warp->active &= exchange->finished;
  exchange->finished &= ~finished;
  if (kind->value_operand != ABSENT) write_row(warp, &instruction->operands[kind->value_operand], exchange->results);
  if (kind->predicate_operand != ABSENT)
    write_predicate(warp, &instruction->operands[kind->predicate_operand], exchange->predicates);
  return finished;
}

static void leave_input(Warp *warp, const Collective *kind, const PtxOperand *input) {
  Exchange *exchange = &warp->state->exchange;
  if (kind->type == PTX_PRED) {
    LaneMask votes = read_predicate(warp, input);
    FOR_LANES(lane, warp->active) exchange->values[lane] = votes >> lane & 1;
  } else {
    const uint64_t *values = read_row(warp, input);
    uint64_t mask = low_bits_mask(ptx_type_bits(kind->type));
    FOR_LANES(lane, warp->active) exchange->values[lane] = values[lane] & mask;
  }
}

static void run_collective(Warp *warp, const Instruction *instruction) {
  const Collective *kind = instruction->details;
  Exchange *exchange = &warp->state->exchange;
  const uint64_t *masks = read_row(warp, &instruction->operands[instruction->operand_count - 1]);
  FOR_LANES(lane, warp->active) {
    if (!(masks[lane] & lane_bit[lane]))
      warp_fault(warp, lane, "lane %u is not in its own member mask, %#010x", lane, (LaneMask)masks[lane]);
    exchange->members[lane] = masks[lane];
    exchange->kinds[lane] = kind;
  }
  if (kind->input_operand != ABSENT) leave_input(warp, kind, &instruction->operands[kind->input_operand]);
  if (kind->combine == combine_shuffle) choose_sources(warp, instruction, kind->mode);
  exchange->waiting |= warp->active;
  park(warp, resume_collective);
}

// Takes .sync and the member mask, which every collective has.
static Handler *finish_collective(Decoder *decoder, Collective kind) {
  require_modifier(decoder, "sync");
  take_source(decoder, PTX_B32);
  *(Collective *)new_details(decoder, sizeof kind) = kind;
  return run_collective;
}

// The operands d|p, a.
static Collective take_pair_and_input(Decoder *decoder, PtxType type) {
  take_destination(decoder, PTX_B32);
  take_second_destination(decoder, PTX_PRED);
  take_source(decoder, type);
  return (Collective){.type = type, .value_operand = 0, .predicate_operand = 1, .input_operand = 2};
}

static Handler *decode_shuffle(Decoder *decoder) {
  Collective kind = take_pair_and_input(decoder, take_type(decoder, TYPES(PTX_B32)));
  kind.combine = combine_shuffle;
  kind.mode = require_choice(decoder, "up|down|bfly|idx");
  take_source(decoder, PTX_B32);
  take_source(decoder, PTX_B32);
  return finish_collective(decoder, kind);
}

static Handler *decode_vote(Decoder *decoder) {
  VoteMode mode = require_choice(decoder, "all|any|uni|ballot");
  bool is_ballot = mode == VOTE_BALLOT;
  take_destination(decoder, take_type(decoder, TYPES(is_ballot ? PTX_B32 : PTX_PRED)));
  take_source(decoder, PTX_PRED);
  return finish_collective(decoder, (Collective){.combine = combine_vote,
                                                 .mode = mode,
                                                 .type = PTX_PRED,
                                                 .value_operand = is_ballot ? 0 : ABSENT,
                                                 .predicate_operand = is_ballot ? ABSENT : 0,
                                                 .input_operand = 1});
}

static Handler *decode_match(Decoder *decoder) {
  Collective kind = take_pair_and_input(decoder, take_type(decoder, TYPES(PTX_B32) | TYPES(PTX_B64)));
  kind.combine = require_choice(decoder, "any|all") ? combine_match_all : combine_match_any;
  return finish_collective(decoder, kind);
}

static Handler *decode_redux(Decoder *decoder) {
  Collective kind = {.combine = combine_redux, .value_operand = 0, .predicate_operand = ABSENT, .input_operand = 1};
  kind.mode = require_choice(decoder, REDUCTION_NAMES);
  PtxTypeSet numbers = TYPES(PTX_U32) | TYPES(PTX_S32) | (kind.mode == REDUCE_ADD ? 0 : TYPES(PTX_F32));
  if (kind.mode > REDUCE_XOR) return NULL;
  kind.type = take_type(decoder, kind.mode <= REDUCE_MAX ? numbers : TYPES(PTX_B32));
  kind.absolute = kind.type == PTX_F32 && take_modifier(decoder, "abs");
  kind.keeps_nan = kind.type == PTX_F32 && take_modifier(decoder, "NaN");
  take_destination(decoder, kind.type);
  take_source(decoder, kind.type);
  return finish_collective(decoder, kind);
}

static Handler *decode_elect(Decoder *decoder) {
  take_destination(decoder, PTX_U32);
  if (!take_second_destination(decoder, PTX_PRED)) return NULL;
  return finish_collective(
      decoder,
      (Collective){.combine = combine_elect, .value_operand = 0, .predicate_operand = 1, .input_operand = ABSENT});
}

static Handler *decode_warp_barrier(Decoder *decoder) {
  require_modifier(decoder, "warp");
  return finish_collective(decoder, (Collective){.combine = combine_barrier,
                                                 .value_operand = ABSENT,
                                                 .predicate_operand = ABSENT,
                                                 .input_operand = ABSENT});
}

static void run_activemask(Warp *warp, const Instruction *instruction) {
  WRITE_LANES(warp, &instruction->operands[0], lane, warp->active);
}

static Handler *decode_activemask(Decoder *decoder) {
  take_destination(decoder, take_type(decoder, TYPES(PTX_B32)));
  return run_activemask;
}

const Opcode collective_opcodes[] = {
    {"shfl", decode_shuffle, NULL},          {"vote", decode_vote, NULL},
    {"match", decode_match, NULL},           {"redux", decode_redux, NULL},
    {"elect", decode_elect, NULL},           {"bar", decode_warp_barrier, NULL},
    {"activemask", decode_activemask, NULL}, {0},
};
