#include "suite/worker/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELDS = 7 };

typedef struct {
  Plan plan;
  const char *path;
  size_t line;
  bool ended;
} Reader;

static _Noreturn void damaged(const Reader *reader, const char *problem) {
  die("%s:%zu: damaged plan: %s", reader->path, reader->line, problem);
}

static char *unescape(char *text) {
  char *to = text;
  for (const char *from = text; *from; from++) {
    bool escaped = *from == '\\' && from[1];
    from += escaped;
    *to++ = escaped && *from == 'n' ? '\n' : escaped && *from == 't' ? '\t' : *from;
  }
  *to = '\0';
  return text;
}

static int index_of(const Reader *reader, const char *name, const char *const *names, int count) {
  for (int i = 0; i < count; i++)
    if (strcmp(name, names[i]) == 0) return i;
  damaged(reader, "unknown verdict or stage");
}

static char *resolve_path(const Reader *reader, const char *path) {
  if (!*path) return NULL;
  const char *slash = strrchr(reader->path, '/');
  int folder_length = slash && *path != '/' ? (int)(slash + 1 - reader->path) : 0;
  return format_string("%.*s%s", folder_length, reader->path, path);
}

static void read_config(Reader *reader, char **fields) {
  PlanConfig *config = allocate_zeroed(1, sizeof *config);
  Conditions conditions = {.wave_size = strtoul(fields[2], NULL, 10), .fast_math = *fields[3] == '1'};
  *config = (PlanConfig){fields[0], fields[1], conditions, fields[4]};
  PUSH(reader->plan.configs, config);
}

static void read_code(Reader *reader, char **fields) {
  PlanCode *code = allocate_zeroed(1, sizeof *code);
  *code = (PlanCode){resolve_path(reader, fields[0]), resolve_path(reader, fields[1]), resolve_path(reader, fields[2]),
                     resolve_path(reader, fields[3]), fields[4]};
  PUSH(reader->plan.codes, code);
}

static PlanCase *add_case(Reader *reader, const char *name, Action action) {
  Plan *plan = &reader->plan;
  if (!plan->configs.count) damaged(reader, "a case has no configuration");
  bool has_code = action == ACTION_RUN || action == ACTION_BUILD;
  if (!plan->codes.count && has_code) damaged(reader, "a case has no code");
  PUSH(plan->cases, (PlanCase){.name = name,
                               .config = plan->configs.items[plan->configs.count - 1],
                               .code = has_code ? plan->codes.items[plan->codes.count - 1] : NULL,
                               .action = action});
  return &plan->cases.items[plan->cases.count - 1];
}

static void read_run(Reader *reader, char **fields) { add_case(reader, fields[0], ACTION_RUN); }

static void read_build(Reader *reader, char **fields) { add_case(reader, fields[0], ACTION_BUILD)->detail = fields[1]; }

static void read_settled(Reader *reader, char **fields) {
  PlanCase *planned = add_case(reader, fields[0], ACTION_SETTLED);
  planned->verdict = index_of(reader, fields[1], verdict_names, VERDICT_COUNT);
  planned->stage = index_of(reader, fields[2], stage_names, STAGE_COUNT);
  planned->detail = fields[3];
}

static void read_program(Reader *reader, char **fields) {
  PlanProgram *program = allocate_zeroed(1, sizeof *program);
  *program = (PlanProgram){.command = resolve_path(reader, fields[1]),
                           .code = resolve_path(reader, fields[2]),
                           .reference = resolve_path(reader, fields[3]),
                           .runtime = resolve_path(reader, fields[4]),
                           .seconds = strtod(fields[5], NULL)};
  add_case(reader, fields[0], ACTION_PROGRAM)->program = program;
}

static PlanProgram *last_program(const Reader *reader) {
  size_t count = reader->plan.cases.count;
  if (!count || !reader->plan.cases.items[count - 1].program) damaged(reader, "a directive has no program");
  return reader->plan.cases.items[count - 1].program;
}

static void read_check(Reader *reader, char **fields) {
  PlanProgram *program = last_program(reader);
  PUSH(program->checks, (CodeCheck){fields[0], fields[1]});
}

static void read_xfail(Reader *reader, char **fields) {
  (void)fields;
  last_program(reader)->expected_to_fail = true;
}

static void read_issue(Reader *reader, char **fields) {
  if (!reader->plan.cases.count) damaged(reader, "a known issue has no case");
  KnownIssue issue = {fields[0],
                      index_of(reader, fields[1], verdict_names, VERDICT_COUNT),
                      index_of(reader, fields[2], stage_names, STAGE_COUNT),
                      fields[3],
                      fields[4],
                      *fields[5] == '1'};
  PUSH(reader->plan.cases.items[reader->plan.cases.count - 1].issues, issue);
}

static void read_end(Reader *reader, char **fields) {
  (void)fields;
  reader->ended = true;
}

static const struct {
  const char *keyword;
  size_t field_count;
  void (*read)(Reader *, char **fields);
} records[] = {
    {"config", 5, read_config},   {"code", 5, read_code},   {"run", 1, read_run}, {"build", 2, read_build},
    {"settled", 4, read_settled}, {"issue", 6, read_issue}, {"end", 0, read_end}, {"program", 6, read_program},
    {"check", 2, read_check},     {"xfail", 0, read_xfail},
};

static void read_record(Reader *reader, char *line) {
  const char *keyword = strsep(&line, "\t");
  char *fields[MAX_FIELDS];
  size_t count = 0;
  while (line && count < MAX_FIELDS) fields[count++] = unescape(strsep(&line, "\t"));
  for (size_t i = 0; i < COUNT_OF(records); i++) {
    if (strcmp(keyword, records[i].keyword) != 0 || count != records[i].field_count) continue;
    records[i].read(reader, fields);
    return;
  }
  damaged(reader, "unknown record");
}

Plan read_plan(const char *path) {
  Reader reader = {.path = path, .plan.text = read_file(path, NULL)};
  if (!reader.plan.text) die("cannot read %s: %s", path, strerror(errno));
  for (char *rest = reader.plan.text; rest && *rest;) {
    reader.line++;
    read_record(&reader, strsep(&rest, "\n"));
  }
  if (!reader.ended) damaged(&reader, "it is cut short");
  return reader.plan;
}

static void free_program(PlanProgram *program) {
  if (!program) return;
  free(program->command);
  free(program->code);
  free(program->reference);
  free(program->runtime);
  free(program->checks.items);
  free(program);
}

void free_plan(Plan *plan) {
  for (size_t i = 0; i < plan->cases.count; i++) {
    free(plan->cases.items[i].issues.items);
    free_program(plan->cases.items[i].program);
  }
  for (size_t i = 0; i < plan->configs.count; i++) free(plan->configs.items[i]);
  for (size_t i = 0; i < plan->codes.count; i++) {
    PlanCode *code = plan->codes.items[i];
    free(code->assembly);
    free(code->binary);
    free(code->machine_code);
    free(code->expected);
    free(code);
  }
  free(plan->cases.items);
  free(plan->configs.items);
  free(plan->codes.items);
  free(plan->text);
}
