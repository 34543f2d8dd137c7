// The C tests' assertions. A failed check is reported and the test goes on; main() returns finish_checks().
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int checks_made, checks_failed;

#define CHECK_WITH(condition, ...) \
  do { \
    checks_made++; \
    if (!(condition)) { \
      checks_failed++; \
      fprintf(stderr, "%s:%d: ", __FILE__, __LINE__); \
      fprintf(stderr, __VA_ARGS__); \
      fputc('\n', stderr); \
    } \
  } while (0)

#define CHECK(condition) CHECK_WITH(condition, "%s", #condition)

#define CHECK_EQUAL(actual, expected) \
  do { \
    uint64_t actual_ = (actual), expected_ = (expected); \
    CHECK_WITH(actual_ == expected_, "%s is %#" PRIx64 ", not %#" PRIx64, #actual, actual_, expected_); \
  } while (0)

#define CHECK_CONTAINS(text, part) CHECK_WITH(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

enum { EXIT_SKIPPED = 77 }; // CTest shows it as a skip

static inline int finish_checks(void) {
  printf("%d checks, %d failed\n", checks_made, checks_failed);
  return checks_failed || !checks_made;
}
