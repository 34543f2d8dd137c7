#include "suite/worker/results.h"

#include "suite/worker/known_issue.h"
#include "suite/worker/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  FILE *json;
  bool standalone;
  size_t total, counts[VERDICT_COUNT];
} Report;

static void write_field(FILE *out, const char *prefix, const char *text) {
  fputs(prefix, out);
  fputc('"', out);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at < ' ' || *at == '"' || *at == '\\')
      fprintf(out, "\\u%04x", *at);
    else
      fputc(*at, out);
  }
  fputc('"', out);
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

static void write_result(FILE *out, const PlanCase *planned, const Outcome *outcome, const KnownIssue *issue) {
  write_field(out, "{\"case\": ", planned->name);
  write_field(out, ", \"config\": ", planned->config->id);
  write_field(out, ", \"verdict\": ", verdict_names[outcome->verdict]);
  write_field_or_null(out, ", \"stage\": ", stage_names[outcome->stage]);
  write_field_or_null(out, ", \"ran_on\": ", outcome->ran_on);
  write_field(out, ", \"detail\": ", outcome->detail);
  if (issue) write_field(out, ", \"issue\": ", issue->id);
  if (outcome->has_digest) fprintf(out, ", \"digest\": \"%016" PRIx64 "\"", outcome->digest);
  if (outcome->wrong.count) write_wrong_elements(out, &outcome->wrong);
  fputs("}\n", out);
}

static bool blames_toolchain(Verdict verdict) {
  return verdict == VERDICT_FAIL || verdict == VERDICT_DISABLED || verdict == VERDICT_TIMEOUT ||
         verdict == VERDICT_XPASS;
}

static void report_outcome(void *context, const PlanCase *planned, Outcome *outcome) {
  Report *report = context;
  const KnownIssue *issue = apply_known_issues(planned, outcome);
  if (report->standalone && report->total) fputc(',', report->json);
  write_result(report->json, planned, outcome, issue);
  fflush(report->json);
  report->total++;
  report->counts[outcome->verdict]++;
  if (report->standalone && (blames_toolchain(outcome->verdict) || outcome->verdict == VERDICT_UNRESOLVED))
    printf("%s %s [%s]\n  %s\n", verdict_names[outcome->verdict], planned->name, planned->config->id, outcome->detail);
}

static int exit_status(const Report *report) {
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    if (blames_toolchain(verdict) && report->counts[verdict]) return 1;
  return report->counts[VERDICT_UNRESOLVED] || report->counts[VERDICT_UNSUPPORTED] == report->total ? 2 : 0;
}

static void print_summary(const Report *report, const char *json_path) {
  printf("%zu results", report->total);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    if (report->counts[verdict]) printf(", %zu %s", report->counts[verdict], verdict_names[verdict]);
  if (report->counts[VERDICT_BUILT]) printf("\n%zu were only built, not run", report->counts[VERDICT_BUILT]);
  printf("\nWrote %s; `warpcheck merge` reads it.\n", json_path);
}

static void run_standalone(const Plan *plan, const JudgeOptions *options, const char *json_path, Report *report) {
  char *partial_path = format_string("%s.partial", json_path);
  *report = (Report){.json = fopen(partial_path, "w"), .standalone = true};
  if (!report->json) die("cannot write %s: %s", json_path, strerror(errno));
  fputs("{\"format\": 1, \"configs\": [", report->json);
  for (size_t i = 0; i < plan->configs.count; i++)
    fprintf(report->json, "%s\n%s", i ? "," : "", plan->configs.items[i]->json);
  fputs("], \"results\": [\n", report->json);
  supervise(plan, options, report_outcome, report);
  fputs("]}\n", report->json);
  if (ferror(report->json) || fclose(report->json) != 0 || rename(partial_path, json_path) != 0)
    die("cannot write %s: %s", json_path, strerror(errno));
  free(partial_path);
  print_summary(report, json_path);
}

int run_plan(const Plan *plan, const JudgeOptions *options, const char *json_path) {
  Report report = {.json = stdout};
  if (json_path)
    run_standalone(plan, options, json_path, &report);
  else
    supervise(plan, options, report_outcome, &report);
  return exit_status(&report);
}
