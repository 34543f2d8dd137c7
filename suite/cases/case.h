// A case is one kernel and the way to try it. kernels/FAMILY/TOPIC.cu holds the kernel, a table declared with
// DEFINE_CASES(FAMILY, TOPIC, ...) holds the case, and its name is FAMILY/TOPIC/KERNEL. So two cases never
// share a kernel. A case runs as one or more trials (trial.h), which differ only in their inputs.
#pragma once

#include "suite/cases/trial.h"

typedef struct {
  const char *kernel;   // the name given to KERNEL()
  const char *features; // what it needs from compilers/features/, space-separated, or NULL

  // What the API promises, or NULL. "wmma.mma.xor.popc" matches an instruction whose opcode is `wmma` and which
  // has all of those modifiers, in any order. `|` separates alternatives; spaces separate requirements.
  const char *instructions;
  // The same for the assembled code, such as "BMMA|IMMA". Only tensor cases state it.
  const char *machine_instructions;

  void (*prepare)(Trial *, const void *parameters); // sets the launch, the inputs and what to expect
  const void *parameters;
  int trials; // 0 means 1
} Case;

typedef struct {
  const char *name;     // "FAMILY/TOPIC"
  const char *features; // what all of its cases need, or NULL
  const Case *cases;
  size_t count;
} CaseFile;

#define DEFINE_CASES(family, topic, features, table) \
  const CaseFile family##_##topic##_cases = {#family "/" #topic, features, table, COUNT_OF(table)}

// One for each file under kernels/, then NULL.
extern const CaseFile *const case_files[];

// Takes FAMILY/TOPIC/KERNEL, and also sets `*file`. NULL if there is no such case.
const Case *case_named(const char *name, const CaseFile **file);

static inline int trial_count(const Case *test) { return test->trials ? test->trials : 1; }

// The inputs depend on nothing but the arguments. Free the result with free_trial().
Trial *prepare_trial(const CaseFile *, const Case *, int index, Conditions);
