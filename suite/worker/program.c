#include "suite/worker/program.h"

#include "executor/cudart/fatbin.h"
#include "executor/cudart/journal.h"
#include "suite/worker/program_code.h"
#include "suite/worker/program_process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// On the CPU the limit is on processor time, so that a busy machine causes no TIMEOUT. A program that sleeps needs
// a limit too.
enum { WALL_TIME_FACTOR = 5 };
enum { QUOTED_LINE = 300, QUOTED_OUTPUT = 3000 };

typedef struct {
  const PlanCase *planned;
  const PlanProgram *program;
  Outcome *outcome;
  double seconds;
  ProgramEnd end;
  char *journal; // NULL unless it ran on the CPU
} Sitting;

// Only the driver knows whether it can read the program's PTX, so it is shown the first fat binary.
static bool is_incompatible(Executor *gpu, const Sitting *sitting) {
  size_t size = 0;
  char *bytes = read_file(sitting->program->code, &size);
  FatBinaries binaries = bytes ? find_fat_binaries(bytes, size) : (FatBinaries){0};
  Module *module = NULL;
  Code code = {sitting->planned->config->arch, "", binaries.count ? binaries.items[0] : NULL};
  ExecStatus status = gpu->ops->load(gpu, &code, &module);
  if (status == EXEC_OK) gpu->ops->unload(gpu, module);
  free(binaries.items);
  free(bytes);
  return status == EXEC_INCOMPATIBLE;
}

static void run_on_gpu(Sitting *sitting) {
  const PlanProgram *program = sitting->program;
  sitting->end = run_program(
      &(ProgramStart){.path = program->command, .runtime = program->runtime, .wall_seconds = sitting->seconds});
}

static void run_on_cpu(Sitting *sitting) {
  int file = memfd_create("journal", MFD_CLOEXEC);
  if (file < 0) die("cannot make a journal: %s", strerror(errno));
  char *path = format_string("/proc/%d/fd/%d", getpid(), file);
  bool has_own_limit = sitting->program->seconds > 0;
  sitting->end =
      run_program(&(ProgramStart){.path = sitting->program->command,
                                  .arch = sitting->planned->config->arch,
                                  .journal = path,
                                  .processor_seconds = sitting->seconds,
                                  .wall_seconds = sitting->seconds * (has_own_limit ? 1 : WALL_TIME_FACTOR)});
  int error = errno; // why it could not start, if so
  sitting->journal = read_file(path, NULL);
  if (!sitting->journal) die("cannot read a program's journal: %s", strerror(errno));
  errno = error;
  free(path);
  close(file);
}

static int line_length(const char *line) { return (int)strcspn(line, "\n"); }

static size_t count_entries(const char *journal, const char *kind) {
  size_t count = 0;
  for (const char *entry = journal; (entry = next_journal_entry(entry, kind));) count++;
  return count;
}

// What the loader and the shell say of a library, a library's version or a tool that is not there.
static bool machine_lacks_something(const ProgramEnd *end) {
  static const struct {
    int status;
    const char *text;
  } complaints[] = {
      {127, "error while loading shared libraries"}, {1, "' not found (required by "}, {127, "command not found"}};
  for (size_t i = 0; i < COUNT_OF(complaints); i++)
    if (end->status == complaints[i].status && strstr(end->output, complaints[i].text)) return true;
  return false;
}

// RUN lines build as they run.
static bool script_met_full_disk(const Sitting *sitting) {
  return sitting->program->seconds > 0 && sitting->end.status && strstr(sitting->end.output, "No space left on device");
}

// Returns false where warpcheck or the machine, and not the program, is why the run came to nothing.
static bool ran_fairly(const Sitting *sitting) {
  const char *journal = sitting->journal, *gap = next_journal_entry(journal, JOURNAL_GAP);
  bool died_in_kernel = count_entries(journal, JOURNAL_STARTED) > count_entries(journal, JOURNAL_ENDED);
  if (gap)
    conclude(sitting->outcome, VERDICT_UNRESOLVED, STAGE_RUN, "%.*s", line_length(gap), gap);
  else if (died_in_kernel && !sitting->end.timed_out && !sitting->end.flooded)
    conclude(sitting->outcome, VERDICT_UNRESOLVED, STAGE_RUN,
             "the program ended with status %d inside the CPU executor", sitting->end.status);
  else if (machine_lacks_something(&sitting->end) || script_met_full_disk(sitting))
    conclude(sitting->outcome, VERDICT_UNRESOLVED, STAGE_RUN, "%s", sitting->end.output);
  else
    return true;
  return false;
}

// llvm-test-suite's form. CRLF becomes LF, as it did in the reference. To be freed.
static char *transcript(const ProgramEnd *end) {
  char *text = allocate_zeroed(end->size + 32, 1), *to = text;
  for (const char *from = end->output; from < end->output + end->size; from++) {
    if (*from == '\r' && from[1] == '\n') continue;
    *to++ = *from ? *from : '\x7f'; // a NUL would hide what follows it
  }
  snprintf(to, 32, "%sexit %d\n", to > text && to[-1] != '\n' ? "\n" : "", end->status);
  return text;
}

static void quote_line(Outcome *outcome, const char *label, const char *line) {
  int length = line_length(line);
  append_detail(outcome, "\n%s%.*s", label, length < QUOTED_LINE ? length : QUOTED_LINE, line);
  if (!*line) append_detail(outcome, "(no more lines)");
}

static size_t trimmed_length(const char *line) {
  size_t length = line_length(line);
  while (length && strchr(" \t\r", line[length - 1])) length--;
  return length;
}

static bool differ_unseen(const char *one, const char *other) {
  return *one && *other && trimmed_length(one) == trimmed_length(other) && memcmp(one, other, trimmed_length(one)) == 0;
}

static void describe_difference(Outcome *outcome, const char *expected, const char *actual) {
  size_t number = 1, start = 0;
  for (size_t i = 0; expected[i] && expected[i] == actual[i]; i++)
    if (expected[i] == '\n') number++, start = i + 1;
  append_detail(outcome, "line %zu differs from the reference output", number);
  if (differ_unseen(expected + start, actual + start)) append_detail(outcome, ", only in the spaces at its end");
  quote_line(outcome, "expected: ", expected + start);
  quote_line(outcome, "printed:  ", actual + start);
}

static void compare_output(const Sitting *sitting) {
  Outcome *outcome = sitting->outcome;
  char *expected = read_file(sitting->program->reference, NULL), *actual = transcript(&sitting->end);
  if (!expected) {
    conclude(outcome, VERDICT_UNRESOLVED, STAGE_NONE, "cannot read %s", sitting->program->reference);
  } else if (strcmp(expected, actual) == 0) {
    conclude(outcome, VERDICT_PASS, STAGE_NONE, "%s", "");
  } else {
    conclude(outcome, VERDICT_FAIL, sitting->end.signal ? STAGE_RUN : STAGE_COMPARE, "%s", "");
    if (sitting->end.signal) append_detail(outcome, "the program crashed: %s\n", strsignal(sitting->end.signal));
    describe_difference(outcome, expected, actual);
  }
  free(expected);
  free(actual);
}

static void weigh_run(const Sitting *sitting) {
  const ProgramEnd *end = &sitting->end;
  const char *fault = next_journal_entry(sitting->journal, JOURNAL_FAULT);
  if (end->timed_out)
    conclude(sitting->outcome, VERDICT_TIMEOUT, STAGE_RUN, "the program did not end within %g s", sitting->seconds);
  else if (end->flooded)
    conclude(sitting->outcome, VERDICT_FAIL, STAGE_RUN, "the program was ended for printing more than %d MiB",
             PROGRAM_OUTPUT_LIMIT >> 20);
  else if (fault) // even if the program took no notice
    conclude(sitting->outcome, VERDICT_FAIL, STAGE_RUN, "%.*s", line_length(fault), fault);
  else if (sitting->program->reference)
    compare_output(sitting);
  else if (end->status)
    conclude(sitting->outcome, VERDICT_FAIL, STAGE_RUN, "%s",
             end->output + (end->size > QUOTED_OUTPUT ? end->size - QUOTED_OUTPUT : 0));
  else
    conclude(sitting->outcome, VERDICT_PASS, STAGE_NONE, "%s", "");
}

static void run_and_weigh(Sitting *sitting, Executor *gpu, Place place) {
  if (gpu && is_incompatible(gpu, sitting)) {
    if (place == ON_GPU) {
      bool was_built = access(sitting->program->code, F_OK) == 0; // RUN lines build as they run
      conclude(sitting->outcome, was_built ? VERDICT_BUILT : VERDICT_UNSUPPORTED, STAGE_NONE, "%s", gpu->error);
      return;
    }
    gpu = NULL;
  }
  (gpu ? run_on_gpu : run_on_cpu)(sitting);
  if (!sitting->end.output) {
    conclude(sitting->outcome, VERDICT_UNRESOLVED, STAGE_NONE, "cannot start %s with its runtime library: %s",
             sitting->program->command, strerror(errno));
    return;
  }
  snprintf(sitting->outcome->ran_on, sizeof sitting->outcome->ran_on, "%s", gpu ? gpu->name : "cpu");
  if (ran_fairly(sitting)) weigh_run(sitting);
}

// A program that could not run here says nothing about how it would.
static void apply_xfail(const PlanProgram *program, Outcome *outcome) {
  if (outcome->verdict == VERDICT_FAIL || outcome->verdict == VERDICT_DISABLED)
    outcome->verdict = VERDICT_XFAIL;
  else if (outcome->verdict == VERDICT_PASS || (outcome->verdict == VERDICT_BUILT && !program->command))
    conclude(outcome, VERDICT_XPASS, STAGE_NONE, "the test no longer fails: narrow or remove its XFAIL line");
}

void judge_program(Executor *gpu, const PlanCase *planned, const JudgeOptions *options, Outcome *outcome) {
  const PlanProgram *program = planned->program;
  Sitting sitting = {.planned = planned,
                     .program = program,
                     .outcome = outcome,
                     .seconds = program->seconds > 0 ? program->seconds : options->timeout};
  if (program->command)
    run_and_weigh(&sitting, gpu, options->place);
  else
    conclude(outcome, VERDICT_BUILT, STAGE_NONE, "it has no main");
  if (outcome->verdict != VERDICT_UNSUPPORTED) check_program_code(planned, sitting.journal, outcome);
  if (program->expected_to_fail) apply_xfail(program, outcome);
  free(sitting.end.output);
  free(sitting.journal);
}
