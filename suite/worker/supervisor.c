#include "suite/worker/supervisor.h"

#include "suite/worker/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  const Plan *plan;
  const JudgeOptions *options;
  OutcomeHandler *handle;
  void *context;
  size_t next;
  Outcome *in_hand; // shared with the child, so that it outlives a crash
} Supervisor;

static _Noreturn void judge_remaining(const Supervisor *supervisor, FILE *to_parent) {
  dup2(STDERR_FILENO, STDOUT_FILENO); // what a kernel prints must not end up among the results
  LoadedCode code;
  open_executors(&code, supervisor->options->place);
  if (code.gpu) code.gpu->compiling = &supervisor->in_hand->in_driver;
  for (size_t i = supervisor->next; i < supervisor->plan->cases.count; i++) {
    *supervisor->in_hand = (Outcome){0};
    judge_case(&code, &supervisor->plan->cases.items[i], supervisor->options, supervisor->in_hand);
    if (fwrite(supervisor->in_hand, sizeof(Outcome), 1, to_parent) != 1 || fflush(to_parent) != 0) _exit(1);
    if (code.gpu && code.gpu->poisoned) _exit(0);
  }
  close_executors(&code);
  _exit(0);
}

static void handle_next(Supervisor *supervisor, Outcome *outcome) {
  supervisor->handle(supervisor->context, &supervisor->plan->cases.items[supervisor->next++], outcome);
}

static void blame_death(const Supervisor *supervisor, int status, Outcome *outcome) {
  *outcome = (Outcome){0};
  snprintf(outcome->ran_on, sizeof outcome->ran_on, "%.127s", supervisor->in_hand->ran_on);
  if (!WIFSIGNALED(status))
    conclude(outcome, VERDICT_UNRESOLVED, STAGE_RUN, "the worker exited with status %d", WEXITSTATUS(status));
  else if (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM)
    conclude(outcome, VERDICT_TIMEOUT, STAGE_RUN, "the kernel did not end within %g s", supervisor->options->timeout);
  else if (supervisor->in_hand->in_driver && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGABRT))
    conclude(outcome, VERDICT_FAIL, STAGE_RUN, "the driver crashed while it compiled the PTX: %s",
             strsignal(WTERMSIG(status)));
  else
    conclude(outcome, VERDICT_UNRESOLVED, STAGE_RUN, "the worker died: %s", strsignal(WTERMSIG(status)));
}

static bool next_has_assembly(const Supervisor *supervisor, const char *assembly) {
  if (supervisor->next == supervisor->plan->cases.count) return false;
  const PlanCode *code = supervisor->plan->cases.items[supervisor->next].code;
  return code && strcmp(code->assembly, assembly) == 0;
}

// The driver compiles a whole file at once, and would take as long to crash again for each case in it.
static void handle_death(Supervisor *supervisor, const Outcome *outcome) {
  const PlanCode *code = supervisor->plan->cases.items[supervisor->next].code;
  bool spoils_file = code && supervisor->in_hand->in_driver && outcome->verdict == VERDICT_FAIL;
  do {
    Outcome own = *outcome;
    handle_next(supervisor, &own);
  } while (spoils_file && next_has_assembly(supervisor, code->assembly));
}

static void run_child(Supervisor *supervisor) {
  int ends[2];
  fflush(NULL);
  *supervisor->in_hand = (Outcome){0};
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork_interruptible() : -1;
  if (child < 0) die("cannot start a worker: %s", strerror(errno));
  close(ends[child != 0]);
  FILE *channel = child == 0 ? fdopen(ends[1], "w") : fdopen(ends[0], "r");
  if (!channel) die("cannot talk to a worker: %s", strerror(errno));
  if (child == 0) judge_remaining(supervisor, channel);

  Outcome outcome;
  size_t first = supervisor->next;
  while (fread(&outcome, sizeof outcome, 1, channel) == 1 && !was_interrupted()) handle_next(supervisor, &outcome);
  fclose(channel);
  int status = wait_for_interruptible();
  bool left_on_purpose = status == 0 && supervisor->next > first;
  if (left_on_purpose || was_interrupted() || supervisor->next == supervisor->plan->cases.count) return;
  blame_death(supervisor, status, &outcome);
  handle_death(supervisor, &outcome);
}

void supervise(const Plan *plan, size_t first, const JudgeOptions *options, OutcomeHandler *handle, void *context) {
  Outcome *shared = mmap(NULL, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) die("out of memory");
  Supervisor supervisor = {plan, options, handle, context, first, shared};
  listen_for_interruption();
  while (supervisor.next < plan->cases.count && !was_interrupted()) run_child(&supervisor);
  munmap(shared, sizeof(Outcome));
}
