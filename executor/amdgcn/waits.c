// s_waitcnt. The hardware does not stall on a register that a load has yet to fill: the compiler must wait until few
// enough operations are outstanding. Vector memory ends in order, and so does LDS, so a count of n leaves only the
// newest n in doubt. Scalar loads end in any order, so only a count of 0 says anything about them.
#include "executor/amdgcn/instruction.h"

typedef struct {
  uint64_t vector, lds_and_scalar;
} Counts;

static void check_register(const Wave *wave, unsigned number, unsigned queues, const char *use) {
  const Pending *pending = &wave->pending[number];
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
    if (pending->tickets[queue] <= wave->ended[queue] || !(queues >> queue & 1)) continue;
    gcn_fault(wave, "%c%u is %s before an s_waitcnt %s for its load at line %u", "sva"[number / FIRST_VECTOR],
              number % FIRST_VECTOR, use, queue == QUEUE_VECTOR ? "vmcnt" : "lgkmcnt", pending->line);
  }
}

void gcn_check_ready(Wave *wave, const Operand *operand, const char *use) {
  for (unsigned i = 0; i < operand->count; i++) check_register(wave, operand->first + i, ~0U, use);
}

void gcn_issue(Wave *wave, unsigned queues, const Operand *loaded) {
  Pending pending = {.line = wave->current->line};
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
    if (queues >> queue & 1) pending.tickets[queue] = ++wave->issued[queue];
  for (unsigned i = 0; loaded && i < loaded->count; i++) {
    // A load may follow another into a register only where they end in order.
    check_register(wave, loaded->first + i, ~queues | 1 << QUEUE_SCALAR, "overwritten");
    wave->pending[loaded->first + i] = pending;
  }
}

static void wait_for(Wave *wave, Queue queue, uint64_t outstanding) {
  if (wave->issued[queue] - wave->ended[queue] > outstanding) wave->ended[queue] = wave->issued[queue] - outstanding;
}

static void run_wait(Wave *wave, const Instruction *instruction) {
  const Counts *counts = instruction->details;
  wait_for(wave, QUEUE_VECTOR, counts->vector);
  wait_for(wave, QUEUE_LDS, counts->lds_and_scalar);
  if (counts->lds_and_scalar == 0) wait_for(wave, QUEUE_SCALAR, 0);
}

Handler *gcn_decode_wait(Decoder *decoder) {
  if (!same_text(decoder->opcode, "s_waitcnt")) return NULL;
  Counts counts = {gcn_take_number(decoder, "vmcnt", UINT64_MAX), gcn_take_number(decoder, "lgkmcnt", UINT64_MAX)};
  gcn_take_modifier(decoder, "expcnt"); // only graphics and GDS use it
  gcn_set_details(decoder, &counts, sizeof counts);
  return run_wait;
}
