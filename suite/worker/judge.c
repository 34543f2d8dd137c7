#include "suite/worker/judge.h"

#include "suite/fuzz/generated_case.h"
#include "suite/worker/code_check.h"
#include "suite/worker/compare.h"
#include "suite/worker/expected.h"
#include "suite/worker/focus.h"
#include "suite/worker/program.h"
#include "suite/worker/run_trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

typedef struct {
  LoadedCode *code;
  const PlanCase *planned;
  const JudgeOptions *options;
  Outcome *outcome;
  const CaseFile *file;
  const Case *test;
  char symbol[512];
} Hearing;

static bool find_case(Hearing *hearing) {
  hearing->test = case_named(hearing->planned->name, &hearing->file);
  if (!hearing->test) {
    conclude(hearing->outcome, VERDICT_UNRESOLVED, STAGE_NONE, "this worker has no such case");
    return false;
  }
  snprintf(hearing->symbol, sizeof hearing->symbol, "k_%s%s", hearing->planned->code->prefix, hearing->test->kernel);
  return true;
}

// Takes what a search for a missing instruction returned.
static bool none_missing(Hearing *hearing, char *missing, Stage stage, const char *complaint) {
  if (!missing) return true;
  conclude(hearing->outcome, VERDICT_DISABLED, stage, "%s: %s", complaint, missing);
  free(missing);
  return false;
}

static char *search_assembly(const Hearing *hearing, Presence presence) {
  if (hearing->options->skip_code_checks) return NULL;
  return missing_instruction(hearing->code->cpu, hearing->code->cpu_module, hearing->symbol,
                             hearing->test->instructions, presence);
}

static char *search_machine_code(const Hearing *hearing) {
  if (hearing->options->skip_code_checks || !hearing->code->machine_code) return NULL;
  return missing_machine_instruction(hearing->code->machine_code, hearing->symbol, hearing->test->machine_instructions);
}

static bool check_code(Hearing *hearing) {
  if (!has_kernel(hearing->code->cpu, hearing->code->cpu_module, hearing->symbol)) {
    conclude(hearing->outcome, VERDICT_DISABLED, STAGE_COMPILE, "the kernel is compiled out: no %s in the emitted code",
             hearing->symbol);
    return false;
  }
  return none_missing(hearing, search_assembly(hearing, MUST_BE_REACHABLE), STAGE_COMPILE,
                      "the emitted code lacks the instruction") &&
         none_missing(hearing, search_machine_code(hearing), STAGE_ASSEMBLE, "the machine code lacks the instruction");
}

static void set_timer(int timer, double seconds) {
  time_t whole = (time_t)seconds;
  setitimer(timer, &(struct itimerval){.it_value = {whole, (suseconds_t)((seconds - (double)whole) * 1e6)}}, NULL);
}

static bool hear_trial(Hearing *hearing, Executor *executor, Module *module, Trial *trial) {
  Outcome *outcome = hearing->outcome;
  apply_focus(trial, hearing->options->focus);
  ExecStatus status = run_trial(executor, module, hearing->symbol, trial);
  if (status == EXEC_INCOMPATIBLE) {
    *outcome->ran_on = '\0';
    conclude(outcome, VERDICT_BUILT, STAGE_NONE, "%s", executor->error);
    return false;
  }
  if (status != EXEC_OK) {
    conclude(outcome, status == EXEC_FAULT ? VERDICT_FAIL : VERDICT_UNRESOLVED, STAGE_RUN, "%s", executor->error);
    return false;
  }
  outcome->digest = digest_outputs(outcome->digest, trial);
  // Before the comparison: DISABLED wins over the wrong result that it causes.
  if (executor == hearing->code->cpu && trial->index == 0 &&
      !none_missing(hearing, search_assembly(hearing, MUST_BE_EXECUTED), STAGE_RUN, "the instruction never ran"))
    return false;
  return compare_trial(trial, outcome);
}

static void hear_trials(Hearing *hearing, Executor *executor, Module *module, Trials all) {
  Outcome *outcome = hearing->outcome;
  snprintf(outcome->ran_on, sizeof outcome->ran_on, "%s", executor->name);
  int timer = executor == hearing->code->cpu ? ITIMER_PROF : ITIMER_REAL;
  set_timer(timer, hearing->options->timeout);
  int passed = 0;
  while (passed < all.count && hear_trial(hearing, executor, module, all.trials[passed])) passed++;
  set_timer(timer, 0);
  if (passed < all.count) return;
  conclude(outcome, VERDICT_PASS, STAGE_NONE, "%s", "");
  outcome->has_digest = true;
}

static void run_case(Hearing *hearing) {
  LoadedCode *code = hearing->code;
  // Code that the driver refuses is a finding. Only code that this GPU cannot run may move to the CPU.
  bool refused = code->gpu_obstacle.verdict == VERDICT_FAIL;
  if (!code->gpu_module && (hearing->options->place == ON_GPU || refused)) {
    *hearing->outcome = code->gpu_obstacle;
    return;
  }
  Trials all = prepare_trials(hearing->file, hearing->test, hearing->planned->config->conditions);
  bool needs_record = hearing->file != &generated_cases;
  if (needs_record && (!code->expected || !is_recorded(code->expected, hearing->test, all)))
    conclude(hearing->outcome, VERDICT_UNRESOLVED, STAGE_NONE,
             "expected/%s.txt does not hold what the reference gives: build the target `expected`",
             hearing->file->name);
  else if (code->gpu_module)
    hear_trials(hearing, code->gpu, code->gpu_module, all);
  else
    hear_trials(hearing, code->cpu, code->cpu_module, all);
  free_trials(all);
}

static void log_instruction(void *context, const char *mnemonic, bool executed) {
  const Hearing *hearing = context;
  bool ran = executed && strcmp(hearing->outcome->ran_on, "cpu") == 0;
  fprintf(hearing->options->instruction_log, "%s %s\n", ran ? "run" : "built", mnemonic);
}

static void log_instructions(Hearing *hearing) {
  Verdict verdict = hearing->outcome->verdict;
  if (!hearing->options->instruction_log || (verdict != VERDICT_PASS && verdict != VERDICT_BUILT)) return;
  Executor *cpu = hearing->code->cpu;
  cpu->ops->visit_instructions(cpu, hearing->code->cpu_module, hearing->symbol, log_instruction, hearing);
  fflush(hearing->options->instruction_log);
}

void judge_case(LoadedCode *code, const PlanCase *planned, const JudgeOptions *options, Outcome *outcome) {
  if (planned->action == ACTION_SETTLED) {
    conclude(outcome, planned->verdict, planned->stage, "%s", planned->detail);
    return;
  }
  if (planned->action == ACTION_PROGRAM) {
    judge_program(code->gpu, planned, options, outcome);
    return;
  }
  load_code(code, planned);
  if (!code->cpu_module) {
    *outcome = code->obstacle;
    return;
  }
  Hearing hearing = {.code = code, .planned = planned, .options = options, .outcome = outcome};
  if (!find_case(&hearing) || !check_code(&hearing)) return;
  if (planned->action == ACTION_BUILD)
    conclude(outcome, VERDICT_BUILT, STAGE_NONE, "%s", planned->detail);
  else
    run_case(&hearing);
  log_instructions(&hearing);
}
