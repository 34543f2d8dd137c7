#include "suite/worker/program_code.h"

#include "executor/cudart/fatbin.h"
#include "executor/cudart/journal.h"
#include "executor/ptx/module.h"
#include "suite/worker/code_check.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

const char *next_journal_entry(const char *from, const char *kind) {
  for (const char *line = from; line && *line; line += strcspn(line, "\n"), line += *line == '\n')
    if (strncmp(line, kind, strlen(kind)) == 0) return line + strlen(kind);
  return NULL;
}

// A mangled name starts with the parts of the qualified name, each after its length.
static void write_qualified_name(FILE *out, const char *mangled) {
  for (const char *at = mangled + strspn(mangled, "NL"); isdigit((unsigned char)*at); at += *at == 'L') {
    char *part = NULL;
    size_t length = strtoul(at, &part, 10);
    length = strnlen(part, length);
    fprintf(out, "::%.*s", (int)length, part);
    if (*mangled != 'N') return;
    at = part + length;
  }
}

bool symbol_has_name(const char *symbol, const char *name) {
  const char *mangled = strstr(symbol, "_Z"); // nvcc may put a prefix before it
  if (strcmp(symbol, name) == 0 || !mangled) return strcmp(symbol, name) == 0;
  char *qualified = NULL;
  size_t length = 0, wanted = strlen(name);
  FILE *out = open_memstream(&qualified, &length);
  if (!out) die("out of memory");
  write_qualified_name(out, mangled + 2);
  fclose(out);
  bool found =
      length > wanted && qualified[length - wanted - 1] == ':' && strcmp(qualified + length - wanted, name) == 0;
  free(qualified);
  return found;
}

static bool was_executed(const char *journal, const char *kernel, const char *pattern) {
  bool found = false;
  for (const char *entry = next_journal_entry(journal, JOURNAL_EXECUTED); entry && !found;
       entry = next_journal_entry(entry, JOURNAL_EXECUTED)) {
    char *symbol = NULL, *mnemonic = NULL;
    found = sscanf(entry, "%ms %ms", &symbol, &mnemonic) == 2 && symbol_has_name(symbol, kernel) &&
            mnemonic_matches(mnemonic, pattern);
    free(symbol);
    free(mnemonic);
  }
  return found;
}

static bool is_reachable(Executor *cpu, PtxModule *module, const CodeCheck *check, Outcome *outcome) {
  size_t instances = 0, lacking = 0;
  for (size_t i = 0; i < module->functions.count && !lacking; i++) {
    const Function *function = module->functions.items[i];
    char *symbol = format_string("%.*s", TEXT_ARGUMENTS(function->symbol->name));
    if (function->is_kernel && function->body && symbol_has_name(symbol, check->kernel)) {
      char *missing = missing_instruction(cpu, (Module *)module, symbol, check->instructions, MUST_BE_REACHABLE);
      if (missing && function->error)
        conclude(outcome, VERDICT_UNRESOLVED, STAGE_NONE, "cannot read %s: %s", symbol, function->error);
      else if (missing)
        conclude(outcome, VERDICT_DISABLED, STAGE_COMPILE, "the emitted code lacks the instruction: %s in %s", missing,
                 symbol);
      instances++;
      lacking += missing != NULL;
      free(missing);
    }
    free(symbol);
  }
  if (!instances)
    conclude(outcome, VERDICT_DISABLED, STAGE_COMPILE, "the kernel is compiled out: no %s in the emitted code",
             check->kernel);
  return instances && !lacking;
}

static bool are_reachable(const PlanCase *planned, const char *ptx, Outcome *outcome) {
  Executor *cpu = open_ptx_executor();
  Module *module = NULL;
  bool reachable = cpu->ops->load(cpu, &(Code){planned->config->arch, ptx, NULL}, &module) == EXEC_OK;
  if (!reachable) conclude(outcome, VERDICT_UNRESOLVED, STAGE_NONE, "%s", cpu->error);
  for (size_t i = 0; reachable && i < planned->program->checks.count; i++)
    reachable = is_reachable(cpu, (PtxModule *)module, &planned->program->checks.items[i], outcome);
  if (module) cpu->ops->unload(cpu, module);
  cpu->ops->close(cpu);
  return reachable;
}

// NULL, with the outcome set, if the PTX cannot be had. Linking adds a fat binary that has only machine code.
static char *read_ptx(const PlanCase *planned, Outcome *outcome) {
  size_t size = 0, with_ptx = 0;
  char *bytes = read_file(planned->program->code, &size);
  if (!bytes) {
    if (outcome->verdict == VERDICT_PASS || outcome->verdict == VERDICT_BUILT)
      conclude(outcome, VERDICT_UNRESOLVED, STAGE_NONE, "CHECK-CODE has nothing to read: RUN lines must build %%t");
    return NULL;
  }
  FatBinaries binaries = find_fat_binaries(bytes, size);
  for (size_t i = 0; i < binaries.count; i++)
    if (newest_ptx_architecture(binaries.items[i])) binaries.items[with_ptx++] = binaries.items[i];
  if (with_ptx) binaries.count = with_ptx;
  const char *arch = planned->config->arch;
  EmbeddedPtx ptx = binaries.count ? extract_ptx(binaries, sm_number(arch))
                                   : (EmbeddedPtx){.text = format_string(".address_size 64")};
  if (ptx.problem) conclude(outcome, VERDICT_UNRESOLVED, STAGE_NONE, "%s", ptx.problem);
  free(ptx.problem);
  free(binaries.items);
  free(bytes);
  return ptx.text;
}

void check_program_code(const PlanCase *planned, const char *journal, Outcome *outcome) {
  const PlanProgram *program = planned->program;
  char *ptx = program->checks.count ? read_ptx(planned, outcome) : NULL;
  bool reachable = ptx && are_reachable(planned, ptx, outcome);
  free(ptx);
  // A run that failed may have stopped before it got to the instruction.
  for (size_t i = 0; reachable && journal && outcome->verdict == VERDICT_PASS && i < program->checks.count; i++) {
    CodeCheck check = program->checks.items[i];
    if (!was_executed(journal, check.kernel, check.instructions))
      conclude(outcome, VERDICT_DISABLED, STAGE_RUN, "the instruction never ran: %s in %s", check.instructions,
               check.kernel);
  }
}
