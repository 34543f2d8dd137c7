// Applies a form's function: once for a scalar instruction, and in each active lane for a vector one.
#include "executor/amdgcn/alu/alu.h"

enum { INDEXED_DESTINATION = 3 };

void gcn_run_scalar(Wave *wave, const Instruction *instruction) {
  const Form *form = instruction->details;
  Lane lane = {.form = form};
  for (unsigned i = 1; i < instruction->operand_count; i++)
    lane.in[i - 1] = typed_value(form->sources[i - 1], gcn_read_scalar(wave, &instruction->operands[i]));
  Int128 exact = form->operation(&lane), result = typed_value(form->result, exact);

  gcn_write_scalar(wave, &instruction->operands[0], form->traits & SAVES_EXEC ? active_lanes(wave) : (uint64_t)result);
  if (form->traits & SAVES_EXEC) set_scalar_pair(wave, EXEC, result);
  if (form->traits & SCC_NONZERO) wave->scalars[SCC] = result != 0;
  if (form->traits & SCC_OVERFLOW) wave->scalars[SCC] = result != exact;
  if (form->traits & SCC_FIRST) wave->scalars[SCC] = result != lane.in[1];
}

// Under s_set_gpr_idx_on, M0 is added to the register's number. Beyond the wave's registers, a source is v0 and a
// destination is none.
static Operand indexed_operand(const Wave *wave, Operand operand, unsigned place) {
  if (!wave->indexes || !(wave->scalars[M0] >> (M0_INDEXED_OPERANDS + place) & 1) || !is_vector(&operand))
    return operand;
  operand.first += wave->scalars[M0] & 0xff;
  unsigned end = operand.first + operand.count;
  if (end <= FIRST_ACCUMULATOR && end - FIRST_VECTOR <= wave->machine->vector_count) return operand;
  operand.first = FIRST_VECTOR;
  if (place == INDEXED_DESTINATION) operand.count = 0;
  return operand;
}

void gcn_run_copy(Wave *wave, const Instruction *instruction) {
  Operand to = indexed_operand(wave, instruction->operands[0], INDEXED_DESTINATION);
  Operand from = indexed_operand(wave, instruction->operands[1], 0);
  uint64_t values[LANES];
  gcn_read_lanes(wave, &from, values);
  gcn_write_lanes(wave, &to, values, active_lanes(wave));
}

// Returns the lanes that go on to write a result.
static LaneMask shuffle_lanes(const LaneShuffle *shuffle, LaneMask active, uint64_t values[LANES]) {
  uint64_t before[LANES];
  memcpy(before, values, sizeof before);
  LaneMask writing = active & shuffle->enabled;
  EACH_LANE(lane, writing) {
    bool valid = shuffle->from[lane] >= 0 && active >> shuffle->from[lane] & 1;
    values[lane] = valid ? before[shuffle->from[lane]] : 0;
    if (!valid && !shuffle->reads_zero) writing &= ~(UINT64_C(1) << lane);
  }
  return writing;
}

static inline Int128 source_value(const VectorDetails *details, const Operand *operand, unsigned half, unsigned source,
                                  unsigned lane, uint64_t raw) {
  ValueType type = details->form.sources[source];
  if (type == BIT) return raw >> lane & 1;
  Selection selection = details->sources[half][source];
  uint64_t bits = field_value(raw >> selection.shift, selection.width, operand->sign_extended);
  uint64_t sign = UINT64_C(1) << (gcn_types[type].bits - 1);
  if (operand->absolute) bits &= ~sign;
  if (operand->negated || details->negated[half] >> source & 1) bits ^= sign;
  return typed_value(type, bits);
}

// A floating-point result is clamped to between 0 and 1, and in the usual mode a NaN becomes 0.
static Int128 clamped(const Lane *lane, Int128 value) {
  const SoftFormat *format = gcn_types[lane->form->result].format;
  if (!format) return saturated(lane->form->result, value);
  if (soft_is_nan(format, value) && !(lane->mode & MODE_CLAMPS_NAN)) return value;
  double real = soft_to_double(format, value);
  return soft_from_double(format, real > 1 ? 1 : real > 0 ? real : 0, SOFT_NEAREST_EVEN);
}

static void write_results(Wave *wave, const VectorDetails *details, Operand destination, uint64_t results[LANES],
                          LaneMask lanes) {
  Selection selection = details->destination;
  uint64_t old[LANES], field = ones(selection.width) << selection.shift;
  if (details->rest == REST_KEPT) gcn_read_lanes(wave, &destination, old);
  EACH_LANE(lane, lanes) {
    results[lane] = (uint64_t)field_value(results[lane], selection.width, details->rest == REST_SIGN)
                    << selection.shift;
    if (details->rest == REST_KEPT) results[lane] |= old[lane] & ~field;
  }
  gcn_write_lanes(wave, &destination, results, lanes);
}

void gcn_run_vector(Wave *wave, const Instruction *instruction) {
  const VectorDetails *details = instruction->details;
  const Form *form = &details->form;
  const Operand *sources = &instruction->operands[details->first_source];
  uint64_t raw[MAX_SOURCES][LANES], results[LANES] = {0};
  for (unsigned i = 0; i < details->source_count; i++) {
    Operand source = indexed_operand(wave, sources[i], written_place(form, i));
    gcn_read_lanes(wave, &source, raw[i]);
  }
  LaneMask lanes = active_lanes(wave), mask = 0;
  if (details->shuffle) lanes = shuffle_lanes(details->shuffle, lanes, raw[written_place(form, 0)]);

  Lane in_hand = {.form = form, .mode = wave->mode};
  unsigned bits = gcn_types[form->result].bits, mask_bit = form->result == BIT ? 0 : bits;
  for (unsigned half = 0; half < (form->traits & PACKED ? 2 : 1); half++) EACH_LANE(lane, lanes) {
      in_hand.index = lane;
      for (unsigned i = 0; i < details->source_count; i++)
        in_hand.in[i] = source_value(details, &sources[i], half, i, lane, raw[i][lane]);
      Int128 exact = form->operation(&in_hand);
      mask |= (LaneMask)(exact >> mask_bit & 1) << lane;
      results[lane] |= ((uint64_t)(details->clamps ? clamped(&in_hand, exact) : exact) & ones(bits)) << half * bits;
    }

  // An inactive lane's bit of a mask is cleared.
  if (form->result == BIT || form->traits & WRITES_MASK)
    gcn_write_scalar(wave, &instruction->operands[details->first_source - 1], mask);
  if (form->result != BIT)
    write_results(wave, details, indexed_operand(wave, instruction->operands[0], INDEXED_DESTINATION), results, lanes);
}
