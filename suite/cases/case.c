#include "suite/cases/case.h"

#include "suite/cases/digest.h"

#include <string.h>

// The build lists the files under kernels/ in case_files.def.
#define CASE_FILE(identifier) extern const CaseFile identifier##_cases;
#include "case_files.def"
#undef CASE_FILE

#define CASE_FILE(identifier) &identifier##_cases,
const CaseFile *const case_files[] = {
#include "case_files.def" // NOLINT(readability-duplicate-include)
    NULL};

Trial *prepare_trial(const CaseFile *file, const Case *test, int index, Conditions conditions) {
  uint64_t seed = digest_bytes(digest_word(0, index), file->name, strlen(file->name));
  Trial *trial = new_trial(index, conditions, digest_bytes(seed, test->kernel, strlen(test->kernel)));
  test->prepare(trial, test->parameters);
  return trial;
}
