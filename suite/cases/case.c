#include "suite/cases/case.h"

#include "suite/cases/digest.h"
#include "suite/fuzz/generated_case.h"

#include <string.h>

// The build lists the files under kernels/ in case_files.def.
#define CASE_FILE(identifier) extern const CaseFile identifier##_cases;
#include "case_files.def"
#undef CASE_FILE

#define CASE_FILE(identifier) &identifier##_cases,
const CaseFile *const case_files[] = {
#include "case_files.def" // NOLINT(readability-duplicate-include)
    NULL};

const Case *case_named(const char *name, const CaseFile **file) {
  for (const CaseFile *const *candidate = case_files; *candidate; candidate++) {
    *file = *candidate;
    size_t length = strlen((*file)->name);
    if (strncmp(name, (*file)->name, length) != 0 || name[length] != '/') continue;
    for (const Case *test = (*file)->cases; test < (*file)->cases + (*file)->count; test++)
      if (strcmp(test->kernel, name + length + 1) == 0) return test;
  }
  const Generated *generated = generate_case(name);
  *file = &generated_cases;
  return generated ? &generated->test : NULL;
}

Trial *prepare_trial(const CaseFile *file, const Case *test, int index, Conditions conditions) {
  uint64_t seed = digest_bytes(digest_word(0, index), file->name, strlen(file->name));
  Trial *trial = new_trial(index, conditions, digest_bytes(seed, test->kernel, strlen(test->kernel)));
  test->prepare(trial, test->parameters);
  return trial;
}
