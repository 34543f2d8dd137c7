#include "suite/worker/bundle_run.h"

#include "suite/worker/escape.h"
#include "suite/worker/identity.h"
#include "suite/worker/results.h"
#include "suite/worker/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const Plan *plan;
  VECTOR(char *) lines;
  Tally tally;
  size_t on_cpu, on_gpu;
  FILE *progress;
} BundleRun;

// The first line of a progress file. Results carry over only between runs of the same files, options and GPU.
static char *identify_run(const char *plan_path, const Plan *plan, const JudgeOptions *options, const GpuProbe *gpu) {
  uint64_t digest = digest_stamp(gpu->identity, plan_path);
  for (size_t i = 0; i < plan->codes.count; i++) {
    const PlanCode *code = plan->codes.items[i];
    digest = digest_stamp(digest_stamp(digest, code->assembly), code->binary);
    digest = digest_stamp(digest_stamp(digest, code->machine_code), code->expected);
  }
  for (size_t i = 0; i < plan->cases.count; i++) {
    const PlanProgram *program = plan->cases.items[i].program;
    if (program) digest = digest_stamp(digest_stamp(digest, program->code), program->reference);
  }
  return format_string("%016" PRIx64 " %d %g\n", digest, options->place, options->timeout);
}

static void add_result(BundleRun *run, char *line, Verdict verdict) {
  PUSH(run->lines, line);
  add_to_tally(&run->tally, verdict);
  if (strstr(line, "\"ran_on\": \"cpu\""))
    run->on_cpu++;
  else if (!strstr(line, "\"ran_on\": null"))
    run->on_gpu++;
}

// Takes over the sound results of an earlier run, and returns how many bytes of the file are worth keeping.
static size_t recall_progress(BundleRun *run, const char *path, const char *identity) {
  char *text = read_file(path, NULL);
  size_t kept = text && strncmp(text, identity, strlen(identity)) == 0 ? strlen(identity) : 0;
  Verdict verdict = VERDICT_UNRESOLVED;
  while (kept && run->lines.count < run->plan->cases.count &&
         read_result_line(text + kept, &run->plan->cases.items[run->lines.count], &verdict)) {
    size_t length = strcspn(text + kept, "\n") + 1;
    add_result(run, format_string("%.*s", (int)length, text + kept), verdict);
    kept += length;
  }
  free(text);
  return kept;
}

static void open_progress(BundleRun *run, const char *path, const char *identity, const char *json_path) {
  size_t kept = recall_progress(run, path, identity);
  run->progress = fopen(path, "ae");
  if (!run->progress || ftruncate(fileno(run->progress), (off_t)kept) != 0 ||
      fputs(kept ? "" : identity, run->progress) < 0 || fflush(run->progress) != 0)
    die("cannot write %s: %s", json_path, strerror(errno));
  if (run->lines.count) printf("Going on after the %zu results in %s\n", run->lines.count, path);
}

static void record_outcome(void *context, const PlanCase *planned, Outcome *outcome) {
  BundleRun *run = context;
  char *line = result_line(planned, outcome);
  add_result(run, line, outcome->verdict);
  fputs(line, run->progress); // an error here costs only the chance to go on
  fflush(run->progress);
  if (!fails_run(outcome->verdict)) return;
  char *text = format_string("%s %s [%s]\n  %s\n", verdict_names[outcome->verdict], planned->name, planned->config->id,
                             outcome->detail);
  write_printable(stdout, text);
  free(text);
}

static bool is_incomplete(const BundleRun *run) { return run->lines.count < run->plan->cases.count; }

static void write_results(const BundleRun *run, FILE *out) {
  fprintf(out, "{\"format\": 1, \"incomplete\": %s, \"configs\": [", is_incomplete(run) ? "true" : "false");
  for (size_t i = 0; i < run->plan->configs.count; i++)
    fprintf(out, "%s\n%s", i ? "," : "", run->plan->configs.items[i]->json);
  fputs("], \"results\": [\n", out);
  for (size_t i = 0; i < run->lines.count; i++) fprintf(out, "%s%s", i ? "," : "", run->lines.items[i]);
  fputs("]}\n", out);
}

static void replace_results_file(const BundleRun *run, const char *path) {
  char *partial = format_string("%s.partial", path);
  FILE *out = fopen(partial, "w");
  if (out) write_results(run, out);
  if (!out || fflush(out) != 0 || ferror(out) || fsync(fileno(out)) != 0 || fclose(out) != 0 ||
      rename(partial, path) != 0) {
    int error = errno;
    unlink(partial);
    die("cannot write %s: %s. The next run goes on from %s.progress", path, strerror(error), path);
  }
  free(partial);
}

static void print_summary(const BundleRun *run) {
  const Tally *tally = &run->tally;
  printf("%zu results", tally->total);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    if (tally->counts[verdict]) printf(", %zu %s", tally->counts[verdict], verdict_names[verdict]);
  printf("\n%zu ran on a GPU, and %zu on the CPU", run->on_gpu, run->on_cpu);
  if (tally->counts[VERDICT_BUILT]) printf("\n%zu were only built, not run", tally->counts[VERDICT_BUILT]);
  puts(is_incomplete(run) ? "\nThe run is incomplete. The same command goes on from here." : "");
}

// The file that is to be replaced, behind any link. To be freed.
static char *results_file(const char *json_path) {
  struct stat status;
  if (!*json_path || (stat(json_path, &status) == 0 && !S_ISREG(status.st_mode)))
    die("cannot write '%s': --json takes an ordinary file", json_path);
  char *target = realpath(json_path, NULL);
  return target ? target : format_string("%s", json_path);
}

int run_bundle(const char *plan_path, const Plan *plan, const JudgeOptions *options, const char *json_path) {
  GpuProbe gpu = options->place == ON_CPU ? (GpuProbe){0} : probe_gpu();
  if (options->place == ON_GPU && !gpu.found) die("--on gpu, but %s", gpu.text);
  BundleRun run = {.plan = plan};
  char *target = results_file(json_path), *progress_path = format_string("%s.progress", target);
  char *identity = identify_run(plan_path, plan, options, &gpu);
  open_progress(&run, progress_path, identity, json_path);
  supervise(plan, run.lines.count, options, record_outcome, &run);
  fclose(run.progress);
  print_summary(&run);
  replace_results_file(&run, target);
  if (!is_incomplete(&run)) unlink(progress_path);
  printf("Wrote %s; `warpcheck merge` reads it.\n", json_path);

  for (size_t i = 0; i < run.lines.count; i++) free(run.lines.items[i]);
  free(run.lines.items);
  free(identity);
  free(progress_path);
  free(target);
  return exit_status(&run.tally, plan);
}
