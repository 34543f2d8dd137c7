#include "suite/worker/results.h"

#include "suite/worker/escape.h"
#include "suite/worker/known_issue.h"
#include "suite/worker/supervisor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_field(FILE *out, const char *prefix, const char *text) {
  fputs(prefix, out);
  write_json_string(out, text);
}

static void write_field_or_null(FILE *out, const char *prefix, const char *text) {
  if (*text)
    write_field(out, prefix, text);
  else
    fprintf(out, "%snull", prefix);
}

static void write_wrong_elements(FILE *out, const WrongElements *wrong) {
  write_field(out, ", \"wrong\": {\"buffer\": ", wrong->buffer);
  fprintf(out, ", \"count\": %zu, \"row_length\": %zu, \"bits\": \"", wrong->count, wrong->row_length);
  for (size_t i = 0; i < sizeof wrong->bits && 8 * i < wrong->count; i++) fprintf(out, "%02x", wrong->bits[i]);
  fputs("\"}", out);
}

// As far as the verdict. To be freed.
static char *line_start(const PlanCase *planned) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out) die("out of memory");
  write_field(out, "{\"case\": ", planned->name);
  write_field(out, ", \"config\": ", planned->config->id);
  fputs(", \"verdict\": \"", out);
  fclose(out);
  return text;
}

char *result_line(const PlanCase *planned, Outcome *outcome) {
  const KnownIssue *issue = apply_known_issues(planned, outcome);
  char *line = NULL, *start = line_start(planned);
  size_t size = 0;
  FILE *out = open_memstream(&line, &size);
  if (!out) die("out of memory");
  fprintf(out, "%s%s\"", start, verdict_names[outcome->verdict]);
  write_field_or_null(out, ", \"stage\": ", stage_names[outcome->stage]);
  write_field_or_null(out, ", \"ran_on\": ", outcome->ran_on);
  write_field(out, ", \"detail\": ", outcome->detail);
  if (issue) write_field(out, ", \"issue\": ", issue->id);
  if (outcome->has_digest) fprintf(out, ", \"digest\": \"%016" PRIx64 "\"", outcome->digest);
  if (outcome->wrong.count) write_wrong_elements(out, &outcome->wrong);
  fputs("}\n", out);
  fclose(out);
  free(start);
  return line;
}

static const char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool read_result_line(const char *line, const PlanCase *planned, Verdict *verdict) {
  char *start = line_start(planned);
  const char *name = after_prefix(line, start), *end = strchr(line, '\n');
  free(start);
  // After a write that failed half-way, the next result may follow on the same line.
  if (!name || !end || end[-1] != '}' || memmem(name, end - name, "{\"case\"", strlen("{\"case\""))) return false;
  for (*verdict = 0; *verdict < VERDICT_COUNT; ++*verdict)
    if (after_prefix(name, verdict_names[*verdict])) return true;
  return false;
}

static bool blames_toolchain(Verdict verdict) {
  return verdict == VERDICT_FAIL || verdict == VERDICT_DISABLED || verdict == VERDICT_TIMEOUT ||
         verdict == VERDICT_XPASS;
}

bool fails_run(Verdict verdict) { return blames_toolchain(verdict) || verdict == VERDICT_UNRESOLVED; }

void add_to_tally(Tally *tally, Verdict verdict) {
  tally->total++;
  tally->counts[verdict]++;
}

int exit_status(const Tally *tally, const Plan *plan) {
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    if (blames_toolchain(verdict) && tally->counts[verdict]) return 1;
  bool incomplete = tally->total < plan->cases.count;
  return incomplete || tally->counts[VERDICT_UNRESOLVED] || tally->counts[VERDICT_UNSUPPORTED] == tally->total ? 2 : 0;
}

static void print_result(void *tally, const PlanCase *planned, Outcome *outcome) {
  char *line = result_line(planned, outcome);
  if (fputs(line, stdout) < 0 || fflush(stdout) != 0) exit(2); // the runner is gone
  free(line);
  add_to_tally(tally, outcome->verdict);
}

int run_plan(const Plan *plan, const JudgeOptions *options) {
  Tally tally = {0};
  supervise(plan, 0, options, print_result, &tally);
  return exit_status(&tally, plan);
}
