// What became of one case in one configuration.
#pragma once

#include "support/support.h"

#include <stdbool.h>
#include <stdint.h>

#define VERDICTS(X) X(UNRESOLVED) X(PASS) X(FAIL) X(DISABLED) X(TIMEOUT) X(XFAIL) X(XPASS) X(BUILT) X(UNSUPPORTED)
#define VERDICT_ENUMERATOR(name) VERDICT_##name,
typedef enum { VERDICTS(VERDICT_ENUMERATOR) VERDICT_COUNT } Verdict; // zero is UNRESOLVED, never PASS

// In the order in which a case goes through them.
typedef enum { STAGE_NONE, STAGE_COMPILE, STAGE_ASSEMBLE, STAGE_LINK, STAGE_RUN, STAGE_COMPARE, STAGE_COUNT } Stage;

extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const stage_names[STAGE_COUNT];

enum { MAPPED_ELEMENTS = 128 * 128 };

// Which elements of a buffer are wrong, for a picture. `count` is 0 unless a comparison failed.
typedef struct {
  char buffer[32];
  size_t count, row_length;
  uint8_t bits[MAPPED_ELEMENTS / 8];
} WrongElements;

// It holds no pointer, so that it can cross a pipe.
typedef struct {
  Verdict verdict;
  Stage stage;
  char ran_on[128]; // empty if it did not run
  bool in_driver;   // for the supervisor: the driver is compiling the PTX
  bool has_digest;
  uint64_t digest; // of the outputs that a GPU and the CPU executor must agree on
  char detail[8192];
  WrongElements wrong;
} Outcome;

void conclude(Outcome *, Verdict, Stage, const char *format, ...) PRINTF_LIKE(4, 5);
// Adds to the detail, as far as there is room.
void append_detail(Outcome *, const char *format, ...) PRINTF_LIKE(2, 3);
