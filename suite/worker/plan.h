// A plan is the runner's resolved instructions to the worker: a record a line, with tab-separated fields in which
// \t, \n and \\ are escapes. Paths are relative to the plan's folder, so that a bundle can move.
//
//   config ID ARCH WAVE_SIZE FAST_MATH JSON      applies to the cases that follow
//   code ASSEMBLY BINARY MACHINE_CODE EXPECTED PREFIX   likewise; MACHINE_CODE is a disassembly, or empty
//   run CASE                                     check its code, run it and compare
//   build CASE REASON                            check its code only
//   settled CASE VERDICT STAGE DETAIL            it never got as far as the worker
//   program CASE COMMAND CODE REFERENCE RUNTIME SECONDS   a whole program: see PlanProgram
//   check KERNEL INSTRUCTION                     a CHECK-CODE line of the program before it
//   xfail                                        that program is expected to fail
//   issue ID VERDICT STAGE ON SIGNATURE MAY_PASS a known issue of the case before it
//   end                                          without it, the plan was cut short
#pragma once

#include "suite/cases/case.h"
#include "suite/worker/outcome.h"

typedef struct {
  const char *id, *arch;
  Conditions conditions;
  const char *json; // how the results file describes it
} PlanConfig;

typedef struct {
  char *assembly, *binary, *machine_code, *expected; // paths; NULL where there is none
  const char *prefix;                                // of the kernels' names, where several files were built as one
} PlanCode;

typedef struct {
  const char *id;
  Verdict verdict;
  Stage stage;
  const char *on;        // "cpu", "gpu", or empty for both
  const char *signature; // a POSIX extended regular expression
  bool may_pass;
} KnownIssue;

typedef struct {
  const char *kernel, *instructions;
} CodeCheck;

// Its paths are NULL where there is none.
typedef struct {
  char *command;   // to run: the program, or a script of RUN lines
  char *code;      // the object or program that the checks read
  char *reference; // what the command must print; without one, it must exit with 0
  char *runtime;   // NVIDIA's runtime library, for a GPU
  double seconds;  // unless 0, replaces the worker's time limit
  VECTOR(CodeCheck) checks;
  bool expected_to_fail;
} PlanProgram;

typedef enum { ACTION_RUN, ACTION_BUILD, ACTION_SETTLED, ACTION_PROGRAM } Action;

typedef struct {
  const char *name;
  const PlanConfig *config;
  const PlanCode *code;
  PlanProgram *program;
  Action action;
  Verdict verdict; // for a settled case
  Stage stage;
  const char *detail;
  VECTOR(KnownIssue) issues;
} PlanCase;

typedef struct {
  char *text; // the strings above point into it
  VECTOR(PlanConfig *) configs;
  VECTOR(PlanCode *) codes;
  VECTOR(PlanCase) cases;
} Plan;

// Dies on a plan that it cannot read.
Plan read_plan(const char *path);
void free_plan(Plan *);
