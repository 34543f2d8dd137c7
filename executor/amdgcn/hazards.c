// The rules are those of the manuals' sections "Manually Inserted Wait States" and "Dependency Resolution". A rule that
// LLVM's hazard recognizer lacks, or that only it has, is left out, and where the two differ the shorter wait counts.
// Each register remembers its latest write and its latest lingering read, and is checked along the path that runs.
#include "executor/amdgcn/hazards.h"

enum { LONGEST_WAIT = 19 };
enum { CDNA1 = 1 << 0, CDNA2 = 1 << 1, CDNA3 = 1 << 2, SINCE_CDNA2 = CDNA2 | CDNA3, EVERY_CDNA = CDNA1 | SINCE_CDNA2 };

enum {
  ANY_VALU_WRITES = VALU_WRITES | DOT_WRITES | COPY_WRITES_ACCUMULATOR,
  ANY_WRITES = VALU_WRITES_SCALAR | ANY_VALU_WRITES | XDL_WRITES | SGEMM_WRITES | DGEMM_4_WRITES | DGEMM_16_WRITES,
  LINGERS = XDL_READS_ADDEND | WIDE_STORE_READS,
  ANY_VALU_READS = VALU_READS | TRANSCENDENTAL_READS,
  READS_ADDEND = XDL_READS_ADDEND | GEMM_READS_ADDEND,
  MATRIX_READS = READS_FACTOR | READS_ADDEND,
  VALU_USES = ANY_VALU_READS | ANY_VALU_WRITES,
};

// A chain of sums, each of which adds to the very registers that the one before wrote, has a path of its own.
typedef enum { ALWAYS, UNLESS_CHAINED, IF_SHORT_CHAIN, UNLESS_DOT_CHAIN } Condition;
typedef enum { FIXED, PLUS_PASSES } Length; // the passes of the earlier instruction, an MFMA

static const struct Rule {
  unsigned generations;
  unsigned earlier, later; // any of these roles
  int states;
  Length length;
  Condition condition;
} rules[] = {
    {EVERY_CDNA, VALU_WRITES_SCALAR, MEMORY_READS_SCALAR, 5, FIXED, ALWAYS},
    {EVERY_CDNA, VALU_WRITES_SCALAR, READS_LANE_NUMBER | DIVISION_READS_VCC, 4, FIXED, ALWAYS},
    {EVERY_CDNA, VALU_WRITES | DOT_WRITES, DPP_READS, 2, FIXED, ALWAYS},
    {EVERY_CDNA, VALU_WRITES, MATRIX_READS, 2, FIXED, ALWAYS},
    {CDNA1 | CDNA2, WIDE_STORE_READS, ANY_VALU_WRITES, 1, FIXED, ALWAYS},

    {CDNA1, VALU_WRITES | DOT_WRITES, READS_FACTOR | COPY_READS_FOR_ACCUMULATOR, 2, FIXED, ALWAYS},
    {CDNA1, COPY_WRITES_ACCUMULATOR, READS_ADDEND, 1, FIXED, ALWAYS},
    {CDNA1, COPY_WRITES_ACCUMULATOR, READS_FACTOR | VALU_READS, 3, FIXED, ALWAYS},
    {CDNA1, XDL_WRITES, READS_ADDEND, 2, FIXED, UNLESS_CHAINED},
    {CDNA1, XDL_WRITES, READS_FACTOR, 4, FIXED, ALWAYS},
    {CDNA1, XDL_WRITES, VALU_READS, 2, PLUS_PASSES, ALWAYS},
    {CDNA1, XDL_WRITES, COPY_WRITES_ACCUMULATOR, -1, PLUS_PASSES, ALWAYS},
    {CDNA1, XDL_READS_ADDEND, COPY_WRITES_ACCUMULATOR, -3, PLUS_PASSES, ALWAYS},

    {SINCE_CDNA2, DOT_WRITES, VALU_USES | MEMORY_READS, 3, FIXED, UNLESS_DOT_CHAIN},
    {SINCE_CDNA2, XDL_WRITES, READS_FACTOR | VALU_USES | MEMORY_READS, 3, PLUS_PASSES, ALWAYS},
    {SINCE_CDNA2, XDL_READS_ADDEND, ANY_VALU_WRITES, -1, PLUS_PASSES, ALWAYS},
    {SINCE_CDNA2, DGEMM_4_WRITES, DGEMM_READS_ADDEND, 4, FIXED, ALWAYS},
    {SINCE_CDNA2, DGEMM_4_WRITES, READS_FACTOR | VALU_USES, 6, FIXED, ALWAYS},
    {SINCE_CDNA2, DGEMM_4_WRITES, MEMORY_READS, 9, FIXED, ALWAYS},
    {SINCE_CDNA2, DGEMM_16_WRITES, DGEMM_READS_ADDEND, 9, FIXED, UNLESS_CHAINED},
    {SINCE_CDNA2, DGEMM_16_WRITES, READS_FACTOR | VALU_USES, 11, FIXED, ALWAYS},
    {SINCE_CDNA2, DGEMM_16_WRITES, MEMORY_READS, 18, FIXED, ALWAYS},
    {CDNA2, XDL_WRITES, XDL_READS_ADDEND, 0, PLUS_PASSES, UNLESS_CHAINED},
    {CDNA2, XDL_WRITES, DGEMM_READS_ADDEND, 1, PLUS_PASSES, UNLESS_CHAINED},

    {CDNA3, WIDE_STORE_READS, ANY_VALU_WRITES, 2, FIXED, ALWAYS},
    {CDNA3, VALU_WRITES_SCALAR, VALU_READS_SCALAR, 2, FIXED, ALWAYS},
    {CDNA3, VALU_WRITES, READS_ONE_LANE, 1, FIXED, ALWAYS},
    {CDNA3, TRANSCENDENTAL_WRITES, VALU_READS, 1, FIXED, ALWAYS},
    {CDNA3, SHIFT_WRITES, ANY_VALU_READS, 1, FIXED, ALWAYS},
    {CDNA3, XDL_WRITES, READS_ADDEND, 1, PLUS_PASSES, UNLESS_CHAINED},
    {CDNA3, XDL_WRITES, XDL_READS_ADDEND, 2, FIXED, IF_SHORT_CHAIN},
    {CDNA3, SGEMM_WRITES, GEMM_READS_ADDEND, 0, PLUS_PASSES, UNLESS_CHAINED},
    {CDNA3, SGEMM_WRITES, READS_FACTOR | VALU_USES | MEMORY_READS, 2, PLUS_PASSES, ALWAYS},
};

void gcn_give_role(Operand *operand, Role role) {
  if (operand->kind == OPERAND_REGISTERS) operand->roles |= role;
}

void gcn_give_valu_roles(Decoder *decoder, unsigned results) {
  Instruction *instruction = decoder->instruction;
  for (unsigned i = 0; i < instruction->operand_count; i++) {
    Operand *operand = &instruction->operands[i];
    if (is_vector(operand))
      gcn_give_role(operand, i < results ? VALU_WRITES : VALU_READS);
    else
      gcn_give_role(operand, i < results ? VALU_WRITES_SCALAR : VALU_READS_SCALAR);
  }
}

void gcn_give_memory_roles(Decoder *decoder, unsigned results) {
  Instruction *instruction = decoder->instruction;
  for (Operand *operand = instruction->operands + results; operand < instruction->operands + instruction->operand_count;
       operand++)
    gcn_give_role(operand, is_vector(operand) ? MEMORY_READS : MEMORY_READS_SCALAR);
}

static unsigned generation_of(const GcnModule *module) {
  return same_text(module->arch, "gfx908") ? CDNA1 : same_text(module->arch, "gfx90a") ? CDNA2 : CDNA3;
}

// The same dot product may add to its own result at once.
static bool continues_dot_chain(const RegisterUse *earlier, const RegisterUse *later) {
  const Instruction *instruction = later->statement->decoded;
  bool is_sum = later->operand == instruction->operands ||
                later->operand == &instruction->operands[instruction->operand_count - 1];
  return is_sum && same_text(earlier->statement->name, later->statement->name);
}

static bool holds(Condition condition, const RegisterUse *earlier, const RegisterUse *later) {
  bool chained = earlier->operand->first == later->operand->first && earlier->operand->count == later->operand->count;
  if (condition == UNLESS_CHAINED) return !chained;
  if (condition == IF_SHORT_CHAIN) return chained && earlier->statement->decoded->passes == 2;
  return condition == ALWAYS || !continues_dot_chain(earlier, later);
}

// `roles` are those of the earlier use that count here.
static int states_needed(const Wave *wave, const RegisterUse *earlier, unsigned roles, const RegisterUse *later) {
  int most = 0;
  for (const struct Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
    if (!(rule->earlier & roles) || !(rule->later & later->operand->roles)) continue;
    int states = rule->states + (rule->length == PLUS_PASSES ? earlier->statement->decoded->passes : 0);
    if (states > most && rule->generations & generation_of(wave->machine->module) &&
        holds(rule->condition, earlier, later))
      most = states;
  }
  return most;
}

static void check_distance(const Wave *wave, unsigned number, const RegisterUse *earlier, unsigned roles,
                           const RegisterUse *later) {
  uint64_t passed = later->time - earlier->time - 1;
  if (!earlier->operand || passed >= LONGEST_WAIT) return;
  int needed = states_needed(wave, earlier, earlier->operand->roles & roles, later);
  if ((int)passed < needed)
    gcn_fault(wave, "too few wait states for %c%u: %d of %d since the %s at line %u", "sva"[number / FIRST_VECTOR],
              number % FIRST_VECTOR, (int)passed, needed, earlier->statement->name, earlier->statement->line);
}

static void check_use(const Wave *wave, const RegisterUse *use) {
  const Operand *operand = use->operand;
  for (unsigned number = operand->first; number < operand->first + operand->count; number++) {
    check_distance(wave, number, &wave->latest_write[number], ~(unsigned)LINGERS, use);
    if (operand->roles & ANY_VALU_WRITES) check_distance(wave, number, &wave->lingering_read[number], LINGERS, use);
  }
}

static void note_use(Wave *wave, const RegisterUse *use) {
  const Operand *operand = use->operand;
  for (unsigned number = operand->first; number < operand->first + operand->count; number++) {
    if (operand->roles & ANY_WRITES) wave->latest_write[number] = *use;
    if (operand->roles & LINGERS) wave->lingering_read[number] = *use;
  }
}

void gcn_check_wait_states(Wave *wave) {
  const Instruction *instruction = wave->current->decoded;
  const Operand *end = instruction->operands + instruction->operand_count;
  RegisterUse use = {.statement = wave->current, .time = ++wave->time};
  for (use.operand = instruction->operands; use.operand < end; use.operand++)
    if (use.operand->roles) check_use(wave, &use);
  for (use.operand = instruction->operands; use.operand < end; use.operand++)
    if (use.operand->roles & (ANY_WRITES | LINGERS)) note_use(wave, &use);
}

void gcn_drain_pipelines(Wave *wave) { wave->time += LONGEST_WAIT; }
