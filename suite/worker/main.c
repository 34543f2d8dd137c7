// warpcheck-worker: everything that happens to a case after its code is built. The runner and bundles start it.
#include "suite/worker/bundle_run.h"
#include "suite/worker/expected.h"
#include "suite/worker/fuzz_commands.h"
#include "suite/worker/identity.h"
#include "suite/worker/program_process.h"
#include "suite/worker/results.h"
#include "suite/worker/trial_dump.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] = "usage: warpcheck-worker run PLAN [--on auto|cpu|gpu] [--timeout SECONDS] [--json FILE]\n"
                            "       warpcheck-worker exec ARCH|'' PROGRAM [ARGUMENT...]\n"
                            "       warpcheck-worker list | gpu | fuzz\n"
                            "       warpcheck-worker trial CASE INDEX WAVE_SIZE FAST_MATH [FOCUS]\n"
                            "       warpcheck-worker write-expected|check-expected FOLDER [FAMILY]";

static const char bundle_options[] = "The options are --on auto|cpu|gpu, --timeout SECONDS and --json FILE.";

static const char *or_empty(const char *text) { return text ? text : ""; }

static int list_cases(void) {
  for (const CaseFile *const *file = case_files; *file; file++)
    for (const Case *test = (*file)->cases; test < (*file)->cases + (*file)->count; test++)
      printf("%s\t%s\t%s\t%s\t%s\t%s\n", (*file)->name, test->kernel, or_empty((*file)->features),
             or_empty(test->features), or_empty(test->instructions), or_empty(test->machine_instructions));
  return 0;
}

static int describe_gpu(void) {
  GpuProbe gpu = probe_gpu();
  puts(gpu.text);
  if (gpu.found) printf("%016" PRIx64 "\n", gpu.identity);
  return gpu.found ? 0 : 2;
}

static FILE *create_file(const char *path) {
  FILE *file = fopen(path, "w");
  if (!file) die("cannot write %s: %s", path, strerror(errno));
  return file;
}

static void write_text(char *path, const char *text) {
  char *slash = strrchr(path, '/');
  *slash = '\0';
  mkdir(path, 0777);
  *slash = '/';
  FILE *out = create_file(path);
  if (fputs(text, out) < 0 || fclose(out) != 0) die("cannot write %s: %s", path, strerror(errno));
}

static int update_expected(const char *folder, const char *prefix, bool only_check) {
  int status = 0;
  for (const CaseFile *const *file = case_files; *file; file++) {
    if (strncmp((*file)->name, prefix, strlen(prefix)) != 0) continue;
    char *path = format_string("%s/%s.txt", folder, (*file)->name);
    char *fresh = expected_text(*file), *stored = read_file(path, NULL);
    if (!stored || strcmp(fresh, stored) != 0) {
      if (!only_check) write_text(path, fresh);
      printf(only_check ? "%s is stale: build the target `expected`\n" : "wrote %s\n", path);
      status = only_check;
    }
    free(path);
    free(fresh);
    free(stored);
  }
  return status;
}

static Place parse_place(const char *text) {
  static const char *const names[] = {[ON_AUTO] = "auto", [ON_CPU] = "cpu", [ON_GPU] = "gpu"};
  for (Place place = 0; place < COUNT_OF(names); place++)
    if (strcmp(text, names[place]) == 0) return place;
  die("--on takes auto, cpu or gpu, not '%s'", text);
}

static double parse_seconds(const char *text) {
  char *end = NULL;
  double seconds = strtod(text, &end);
  if (*end || !(seconds >= 1e-3 && seconds <= 1e9)) die("--timeout takes a positive number of seconds, not '%s'", text);
  return seconds;
}

static int run(int argc, char **argv) {
  static const struct option known[] = {{"on", required_argument, NULL, 'o'},
                                        {"timeout", required_argument, NULL, 't'},
                                        {"json", required_argument, NULL, 'j'},
                                        {"focus", required_argument, NULL, 'f'},
                                        {"skip-code-checks", no_argument, NULL, 's'},
                                        {"instruction-log", required_argument, NULL, 'i'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  JudgeOptions options = {.place = ON_AUTO, .timeout = 20};
  const char *json_path = NULL;
  for (int option; (option = getopt_long(argc, argv, ":", known, NULL)) != -1;) {
    if (option == ':') die("%s needs a value", argv[optind - 1]);
    if (option == 'h') return puts(bundle_options) < 0;
    if (option == '?' && optopt) die("unknown option '-%c'. %s", optopt, bundle_options);
    if (option == '?') die("unknown option '%s'. %s", argv[optind - 1], bundle_options);
    if (option == 'o') options.place = parse_place(optarg);
    if (option == 't') options.timeout = parse_seconds(optarg);
    if (option == 'j') json_path = optarg;
    if (option == 'f') options.focus = optarg;
    if (option == 's') options.skip_code_checks = true;
    if (option == 'i') options.instruction_log = create_file(optarg);
  }
  if (optind == argc) die("%s", usage);
  if (optind < argc - 1) die("unexpected argument '%s'. %s", argv[optind + 1], bundle_options);
  Plan plan = read_plan(argv[optind]);
  int status = json_path ? run_bundle(argv[optind], &plan, &options, json_path) : run_plan(&plan, &options);
  free_plan(&plan);
  return status;
}

static int print_trial(char **arguments) {
  Conditions conditions = {.wave_size = strtoul(arguments[2], NULL, 10), .fast_math = strcmp(arguments[3], "1") == 0};
  dump_trial(arguments[0], (int)strtol(arguments[1], NULL, 10), conditions, arguments[4]);
  return 0;
}

static _Noreturn void execute(const char *arch, char **command) {
  if (!preload_stand_in(*arch ? arch : NULL)) die("cannot preload the stand-in runtime: %s", strerror(errno));
  execvp(command[0], command);
  die("cannot start %s: %s", command[0], strerror(errno));
}

int main(int argc, char **argv) {
  const char *command = argc > 1 ? argv[1] : "";
  if (strcmp(command, "run") == 0) return run(argc - 1, argv + 1);
  if (strcmp(command, "exec") == 0 && argc >= 4) execute(argv[2], argv + 3);
  if (strcmp(command, "list") == 0) return list_cases();
  if (strcmp(command, "gpu") == 0) return describe_gpu();
  if (strcmp(command, "fuzz") == 0) return run_fuzz_command(argc - 2, argv + 2);
  if (strcmp(command, "trial") == 0 && argc >= 6) return print_trial(argv + 2);
  if (strcmp(command, "write-expected") == 0 && argc >= 3) return update_expected(argv[2], or_empty(argv[3]), false);
  if (strcmp(command, "check-expected") == 0 && argc >= 3) return update_expected(argv[2], or_empty(argv[3]), true);
  die("%s", usage);
}
