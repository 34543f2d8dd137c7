// Finds the temporaries: registers that live only within one run of lanewise instructions, as most of a compiler's do.
// No path stops inside such a run, so no other lanes can be using a temporary. They can all share a few rows, which
// stay in the host's cache, and a write to one need not spare the inactive lanes.
//
// A register that could be read before it is written is not a temporary, and so still holds poison.
#include "executor/ptx/parse/body.h"

#include <stdlib.h>

enum { UNSEEN, NO_RUN, FIRST_RUN };

typedef struct {
  uint32_t run;        // the only one in which the register appears, if it is written there first
  uint32_t last_use;   // an instruction
  uint32_t shared_row; // 0 while it has none
} Lifetime;

typedef struct {
  Function *function;
  Lifetime *lifetimes; // by row
  VECTOR(uint32_t) free_rows;
} Allocator;

// The decoder made the operands, and nothing has run them yet.
#define FOR_OPERANDS(operand, instruction) \
  for (PtxOperand *operand = (PtxOperand *)(instruction)->operands, *first = operand; \
       operand - first < (instruction)->operand_count; operand++)

static Lifetime *lifetime_of(const Allocator *allocator, const PtxOperand *operand) {
  return &allocator->lifetimes[operand->is_immediate ? SINK_ROW : operand->place / sizeof(Row)];
}

static void note_uses(Allocator *allocator, uint32_t index, uint32_t run, bool of_destinations) {
  FOR_OPERANDS(operand, &allocator->function->instructions[index]) {
    if (operand->is_destination != of_destinations) continue;
    Lifetime *lifetime = lifetime_of(allocator, operand);
    bool begins = lifetime->run == UNSEEN && of_destinations && operand->bits > 1 && operand->bits <= 64;
    lifetime->run = begins || lifetime->run == run ? run : NO_RUN;
    lifetime->last_use = index;
  }
}

static void find_lifetimes(Allocator *allocator, const Flow *flows) {
  Instruction *instructions = allocator->function->instructions;
  uint32_t run = NO_RUN;
  for (uint32_t i = 0; i < allocator->function->instruction_count; i++) {
    if (!flows[i].is_lanewise || instructions[i].guarded)
      run = NO_RUN;
    else if (run == NO_RUN || flows[i].is_target)
      run = FIRST_RUN + i;
    else
      instructions[i - 1].straight_on_rank = 0; // so that nothing stops a path here
    note_uses(allocator, i, run, false);
    note_uses(allocator, i, run, true);
  }
}

static uint32_t take_row(Allocator *allocator) {
  if (!allocator->free_rows.count) return allocator->function->row_count++;
  return allocator->free_rows.items[--allocator->free_rows.count];
}

// A row is free only after the instruction that last uses it, which may write one result before it reads all sources.
static void move_to_shared_rows(Allocator *allocator, uint32_t index) {
  const Instruction *instruction = &allocator->function->instructions[index];
  FOR_OPERANDS(operand, instruction) {
    Lifetime *lifetime = lifetime_of(allocator, operand);
    if (lifetime->run >= FIRST_RUN && !lifetime->shared_row) lifetime->shared_row = take_row(allocator);
  }
  FOR_OPERANDS(operand, instruction) {
    Lifetime *lifetime = lifetime_of(allocator, operand);
    if (!lifetime->shared_row) continue;
    operand->place = lifetime->shared_row * sizeof(Row);
    operand->is_temporary = -1;
    if (lifetime->last_use != index) continue;
    PUSH(allocator->free_rows, lifetime->shared_row);
    lifetime->last_use = UINT32_MAX; // in case the instruction names it again
  }
}

void share_temporary_rows(Function *function, const Flow *flows, uint32_t first_row_of_body) {
  Allocator allocator = {.function = function, .lifetimes = allocate_zeroed(function->row_count, sizeof(Lifetime))};
  for (uint32_t row = 0; row < first_row_of_body; row++) allocator.lifetimes[row].run = NO_RUN;
  function->first_temporary_row = function->row_count;
  find_lifetimes(&allocator, flows);
  for (uint32_t i = 0; i < function->instruction_count; i++) move_to_shared_rows(&allocator, i);
  free(allocator.lifetimes);
  free(allocator.free_rows.items);
}
