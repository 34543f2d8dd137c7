// s_load_dword and its wider forms. The compiler widens these freely within an aligned block, so only the first byte
// has to lie in a region. Whatever lies beyond it reads as poison, and so does what the kernel itself has
// written, since the scalar cache does not see vector stores.
#include "executor/amdgcn/instruction.h"
#include "executor/common/written.h"

// Each part of an address loses its low bits before they are added.
static uint64_t address_part(Wave *wave, const Operand *operand) {
  return gcn_read_scalar(wave, operand) & -sizeof(uint32_t);
}

static void run_load(Wave *wave, const Instruction *instruction) {
  const Operand *operands = instruction->operands;
  uint64_t offset = address_part(wave, &operands[2]) + address_part(wave, &operands[3]);
  if ((int64_t)offset < 0) gcn_fault(wave, "a scalar load has a negative offset, which the hardware leaves undefined");
  uint64_t address = address_part(wave, &operands[1]) + offset;
  const Region *region = find_region(&wave->machine->module->executor->memory, address, 1);
  size_t size = operands[0].count * sizeof(uint32_t);
  if (!region) gcn_fault(wave, "out-of-bounds read of %zu bytes of global memory", size);
  size_t inside = region->start + region->size - address;
  gcn_issue(wave, 1 << QUEUE_SCALAR, &operands[0]);
  uint8_t *loaded = (uint8_t *)&wave->scalars[operands[0].first];
  const bool *written = written_from(region, address);
  for (size_t i = 0; i < size; i++)
    loaded[i] = i >= inside || (written && written[i]) ? UNINITIALIZED_BYTE : host_bytes(address)[i];
}

Handler *gcn_decode_scalar_load(Decoder *decoder) {
  if (!starts_with(decoder->opcode, "s_load_dword")) return NULL;
  gcn_take_operands(decoder, 3);
  if (is_vector(&decoder->instruction->operands[0])) gcn_reject(decoder, "a vector destination");
  gcn_add_operand(decoder, (Operand){.kind = OPERAND_CONSTANT, .bits = gcn_take_number(decoder, "offset", 0)});
  gcn_take_modifier(decoder, "glc");
  return run_load;
}
