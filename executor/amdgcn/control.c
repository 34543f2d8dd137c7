// Branches, calls, barriers and the hardware registers. Divergence needs nothing here: the compiler spells it out,
// as scalar arithmetic on EXEC.
#include "executor/amdgcn/hazards.h"

#include <stdlib.h>

static void jump(Wave *wave, uint64_t address) {
  const GcnModule *module = wave->machine->module;
  size_t index = (uint32_t)address / INSTRUCTION_BYTES;
  if (index >= module->code.count || code_address(module, index) != address)
    gcn_fault(wave, "a jump to where there is no code");
  wave->next = index;
}

static void run_jump(Wave *wave, const Instruction *instruction) {
  jump(wave, gcn_read_scalar(wave, &instruction->operands[0]));
}

// The register that a branch tests follows its target.
static void run_branch_if_set(Wave *wave, const Instruction *instruction) {
  if (gcn_read_scalar(wave, &instruction->operands[1])) run_jump(wave, instruction);
}

static void run_branch_if_clear(Wave *wave, const Instruction *instruction) {
  if (!gcn_read_scalar(wave, &instruction->operands[1])) run_jump(wave, instruction);
}

static void run_get_pc(Wave *wave, const Instruction *instruction) {
  gcn_write_scalar(wave, &instruction->operands[0], code_address(wave->machine->module, wave->next));
}

// Compilers count no wait states across a call or a return, and so take them to outlast every hazard.
static void run_return(Wave *wave, const Instruction *instruction) {
  gcn_drain_pipelines(wave);
  run_jump(wave, instruction);
}

static void run_call(Wave *wave, const Instruction *instruction) {
  uint64_t target = gcn_read_scalar(wave, &instruction->operands[1]);
  run_get_pc(wave, instruction);
  gcn_drain_pipelines(wave);
  jump(wave, target);
}

static void run_nothing(Wave *wave, const Instruction *instruction) { (void)wave, (void)instruction; }

// It repeats as often as its low four bits say.
static void run_nop(Wave *wave, const Instruction *instruction) { wave->time += instruction->operands[0].bits % 16; }

static void run_end(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  gcn_drain_pipelines(wave); // the next workgroup takes its place
  wave->state = WAVE_ENDED;
}

static void run_trap(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  gcn_fault(wave, "the kernel trapped");
}

// A barrier waits for no memory, and the memory model releases an LDS write only once it has been waited for.
static void run_barrier(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  if (wave->machine->wave_count > 1 && wave->lds_write.tickets[QUEUE_LDS] > wave->ended[QUEUE_LDS])
    gcn_fault(wave, "a barrier comes before an s_waitcnt lgkmcnt for the LDS write at line %u", wave->lds_write.line);
  wave->state = WAVE_AT_BARRIER;
}

static void run_index_on(Wave *wave, const Instruction *instruction) {
  const uint32_t index_mask = 0xff, operands_mask = 0xf << M0_INDEXED_OPERANDS;
  uint32_t index = gcn_read_scalar(wave, &instruction->operands[0]) & index_mask;
  wave->scalars[M0] &= ~(index_mask | operands_mask);
  wave->scalars[M0] |= index | instruction->operands[1].bits << M0_INDEXED_OPERANDS;
  wave->indexes = true;
}

static void run_index_off(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  wave->indexes = false;
}

void gcn_set_mode(Wave *wave, uint32_t mode) {
  if (mode & MODE_SATURATES_F16) gcn_unresolved(wave->machine->module, "warpcheck does not know the mode FP16_OVFL");
  wave->mode = mode;
}

// Its operands are the mask of the field, the field's offset and the value.
static void run_set_mode(Wave *wave, const Instruction *instruction) {
  const Operand *operands = instruction->operands;
  uint32_t mask = operands[0].bits, value = gcn_read_scalar(wave, &operands[2]) << operands[1].bits;
  gcn_set_mode(wave, (wave->mode & ~mask) | (value & mask));
}

static void add_constant(Decoder *decoder, uint64_t bits) {
  gcn_add_operand(decoder, (Operand){.kind = OPERAND_CONSTANT, .bits = bits});
}

// hwreg(HW_REG_MODE, OFFSET, SIZE)
static void take_mode_field(Decoder *decoder) {
  const char *field = gcn_take_modifier(decoder, "hwreg");
  if (!field || !skip_prefix(&field, "(HW_REG_MODE,")) gcn_reject(decoder, "that hardware register");
  char *end = NULL;
  unsigned offset = strtoul(field, &end, 10) % 32, size = strtoul(end + (*end == ','), NULL, 10) % 33;
  add_constant(decoder, ((UINT64_C(1) << size) - 1) << offset);
  add_constant(decoder, offset);
  gcn_take_operands(decoder, 1);
}

// gpr_idx(SRC0,DST)
static void take_indexed_operands(Decoder *decoder) {
  static const char *const names[] = {"SRC0", "SRC1", "SRC2", "DST"};
  const char *list = gcn_take_modifier(decoder, "gpr_idx");
  unsigned indexed = 0;
  for (unsigned i = 0; list && i < COUNT_OF(names); i++) indexed |= (strstr(list, names[i]) != NULL) << i;
  add_constant(decoder, indexed);
}

static void take_cache_scope(Decoder *decoder) {
  gcn_take_modifier(decoder, "sc0");
  gcn_take_modifier(decoder, "sc1");
}

static void test_scc(Decoder *decoder) { gcn_add_operand(decoder, register_operand(SCC, 1)); }
static void test_vcc(Decoder *decoder) { gcn_add_operand(decoder, register_operand(VCC, 2)); }
static void test_exec(Decoder *decoder) { gcn_add_operand(decoder, register_operand(EXEC, 2)); }

static const struct Control {
  const char *name;
  Handler *run;
  unsigned operands;
  void (*finish)(Decoder *);
} controls[] = {
    {"s_branch", run_jump, 1, NULL},
    {"s_cbranch_scc0", run_branch_if_clear, 1, test_scc},
    {"s_cbranch_scc1", run_branch_if_set, 1, test_scc},
    {"s_cbranch_vccz", run_branch_if_clear, 1, test_vcc},
    {"s_cbranch_vccnz", run_branch_if_set, 1, test_vcc},
    {"s_cbranch_execz", run_branch_if_clear, 1, test_exec},
    {"s_cbranch_execnz", run_branch_if_set, 1, test_exec},
    {"s_getpc_b64", run_get_pc, 1, NULL},
    {"s_setpc_b64", run_return, 1, NULL},
    {"s_swappc_b64", run_call, 2, NULL},
    {"s_endpgm", run_end, 0, NULL},
    {"s_trap", run_trap, 1, NULL},
    {"s_barrier", run_barrier, 0, NULL},
    {"s_set_gpr_idx_on", run_index_on, 1, take_indexed_operands},
    {"s_set_gpr_idx_off", run_index_off, 0, NULL},
    {"s_setreg_b32", run_set_mode, 0, take_mode_field},
    {"s_setreg_imm32_b32", run_set_mode, 0, take_mode_field},
    {"s_nop", run_nop, 1, NULL},
    // Neither scheduling nor caches are modelled.
    {"v_nop", run_nothing, 0, NULL},
    {"s_sleep", run_nothing, 1, NULL},
    {"s_setprio", run_nothing, 1, NULL},
    {"buffer_wbinvl1", run_nothing, 0, NULL},
    {"buffer_wbinvl1_vol", run_nothing, 0, NULL},
    {"buffer_invl2", run_nothing, 0, NULL},
    {"buffer_inv", run_nothing, 0, take_cache_scope},
    {"buffer_wbl2", run_nothing, 0, take_cache_scope},
};

Handler *gcn_decode_control(Decoder *decoder) {
  const struct Control *control;
  FIND_NAMED(control, controls, decoder->opcode);
  if (!control) return NULL;
  gcn_take_operands(decoder, control->operands);
  if (control->finish) control->finish(decoder);
  return control->run;
}
