// Moves values between operands and handlers.
#include "executor/amdgcn/instruction.h"

static void require_file(Wave *wave, const Operand *operand, bool vector) {
  if (operand->kind != OPERAND_REGISTERS || is_vector(operand) != vector)
    gcn_unresolved(wave->machine->module, "line %u: an operand of %s is not a %s register", wave->current->line,
                   wave->current->name, vector ? "vector" : "scalar");
}

uint64_t gcn_read_scalar(Wave *wave, const Operand *operand) {
  if (operand->kind != OPERAND_REGISTERS) return operand->bits;
  require_file(wave, operand, false);
  gcn_check_ready(wave, operand, "read");
  return operand->count > 1 ? scalar_pair(wave, operand->first) : wave->scalars[operand->first];
}

void gcn_write_scalar(Wave *wave, const Operand *operand, uint64_t value) {
  require_file(wave, operand, false);
  gcn_check_ready(wave, operand, "overwritten");
  if (operand->count > 1)
    set_scalar_pair(wave, operand->first, value);
  else
    wave->scalars[operand->first] = value;
}

void gcn_read_lanes(Wave *wave, const Operand *operand, uint64_t values[LANES]) {
  if (!is_vector(operand)) {
    uint64_t value = gcn_read_scalar(wave, operand);
    for (unsigned lane = 0; lane < LANES; lane++) values[lane] = value;
    return;
  }
  gcn_check_ready(wave, operand, "read");
  const uint32_t *low = vector_lanes(wave, operand->first);
  for (unsigned lane = 0; lane < LANES; lane++) values[lane] = low[lane];
  if (operand->count == 1) return;
  const uint32_t *high = vector_lanes(wave, operand->first + 1);
  for (unsigned lane = 0; lane < LANES; lane++) values[lane] |= (uint64_t)high[lane] << 32;
}

void gcn_write_lanes(Wave *wave, const Operand *operand, const uint64_t values[LANES], LaneMask lanes) {
  require_file(wave, operand, true);
  gcn_check_ready(wave, operand, "overwritten");
  for (unsigned word = 0; word < operand->count && word < 2; word++) {
    uint32_t *to = vector_lanes(wave, operand->first + word);
    if (lanes == ALL_LANES)
      for (unsigned lane = 0; lane < LANES; lane++) to[lane] = values[lane] >> 32 * word;
    else
      EACH_LANE(lane, lanes) to[lane] = values[lane] >> 32 * word;
  }
}

void gcn_gather(Wave *wave, const Operand *operand, unsigned lane, void *words) {
  require_file(wave, operand, true);
  for (unsigned i = 0; i < operand->count; i++)
    memcpy((uint8_t *)words + 4 * i, &vector_lanes(wave, operand->first + i)[lane], 4);
}

void gcn_scatter(Wave *wave, const Operand *operand, unsigned lane, const void *words) {
  require_file(wave, operand, true);
  for (unsigned i = 0; i < operand->count; i++)
    memcpy(&vector_lanes(wave, operand->first + i)[lane], (const uint8_t *)words + 4 * i, 4);
}
