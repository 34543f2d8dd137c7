// The ds_ instructions that reach LDS: ds_OPERATION[_rtn]_TYPE. read2 and write2 are two transfers that count as one.
#include "executor/amdgcn/hazards.h"
#include "executor/amdgcn/memory/access.h"

#include <stdio.h>

typedef struct {
  Operand address, loaded;
  Transfer transfers[2];
  uint32_t offsets[2];
  unsigned count;
} LdsAccess;

static void run_lds(Wave *wave, const Instruction *instruction) {
  const LdsAccess *access = instruction->details;
  uint64_t bases[LANES];
  gcn_read_lanes(wave, &access->address, bases);
  for (unsigned i = 0; i < access->count; i++) {
    Place places[LANES];
    for (unsigned lane = 0; lane < LANES; lane++)
      places[lane] = (Place){SPACE_LDS, (uint32_t)(bases[lane] + access->offsets[i])};
    gcn_transfer(wave, &access->transfers[i], places);
  }
  gcn_issue(wave, 1 << QUEUE_LDS, &access->loaded);
}

// The offsets of a pair count elements, or rows of 64 of them.
static void take_offsets(Decoder *decoder, LdsAccess *access, unsigned stride) {
  if (access->count == 1) {
    access->offsets[0] = gcn_take_number(decoder, "offset", 0);
    return;
  }
  access->offsets[0] = gcn_take_number(decoder, "offset0", 0) * stride * access->transfers[0].bytes;
  access->offsets[1] = gcn_take_number(decoder, "offset1", 0) * stride * access->transfers[0].bytes;
}

static void take_operands(Decoder *decoder, LdsAccess *access, bool loads, bool stores, bool compares) {
  if (loads) access->loaded = *gcn_take_operand(decoder);
  access->address = *gcn_take_operand(decoder);
  for (unsigned i = 0; i < access->count; i++) {
    Transfer *transfer = &access->transfers[i];
    unsigned share = access->loaded.count / access->count;
    if (loads) transfer->loaded = register_operand(access->loaded.first + i * share, share);
    if (compares) transfer->compared = *gcn_take_operand(decoder);
    if (stores) transfer->stored = *gcn_take_operand(decoder);
    gcn_check_transfer(decoder, transfer);
  }
}

Handler *gcn_decode_lds(Decoder *decoder) {
  const char *rest = decoder->opcode;
  if (!skip_prefix(&rest, "ds_")) return NULL;
  char operation[48];
  snprintf(operation, sizeof operation, "%s", rest);
  Transfer transfer = {.upper_half = starts_with(operation, "write") && cut_suffix(operation, "_d16_hi")};
  char *type = strrchr(operation, '_');
  if (!type) return NULL;
  *type++ = '\0';
  bool returns = cut_suffix(operation, "_rtn"), strided = cut_suffix(operation, "st64"),
       paired = cut_suffix(operation, "2");
  bool reads = same_text(operation, "read"), plain = reads || same_text(operation, "write");
  if (plain ? !gcn_size_transfer(&transfer, type)
            : paired || !gcn_make_atomic(decoder->module, &transfer, operation, gcn_type_named(type)))
    return NULL;

  LdsAccess access = {.transfers = {transfer, transfer}, .count = paired ? 2 : 1};
  take_offsets(decoder, &access, strided ? LANES : 1);
  take_operands(decoder, &access, reads || returns, !reads, same_text(operation, "cmpst"));
  gcn_give_memory_roles(decoder, reads || returns);
  gcn_set_details(decoder, &access, sizeof access);
  return run_lds;
}
