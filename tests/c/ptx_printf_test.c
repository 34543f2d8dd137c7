// Device code's printf and assert, with the formats and addresses that a wrong compiler or program could give them.
#include "tests/c/check.h"
#include "tests/c/ptx_printing.h"
#include "tests/c/repeat.h"

#define PAIR(first, second) ((uint32_t)(first) | (uint64_t)(second) << 32)
#define WORDS(...) (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__}))
#define PRINT(text, ...) run_printing("print", text, sizeof(text), WORDS(__VA_ARGS__))
#define ONE_AND_A_HALF 0x3ff8000000000000

static void check_prints(const char *expected, Printed printed) {
  CHECK_WITH(printed.status == EXEC_OK, "%s", printed.error);
  CHECK_WITH(strcmp(printed.text, expected) == 0, "\"%.200s\" is not \"%s\"", printed.text, expected);
  free(printed.text);
}

static void check_ends(ExecStatus status, const char *message, Printed printed) {
  CHECK_EQUAL(printed.status, status);
  CHECK_CONTAINS(printed.error, message);
  free(printed.text);
}

static void test_conversions(void) {
  check_prints("-1 0x00ff 100%", PRINT("%d %#06x 100%%", PAIR(-1, 255)));
  check_prints("A 4294967296 1.50", PRINT("%c %lu %.2f", 'A', UINT64_C(1) << 32, ONE_AND_A_HALF));
  check_prints("1 257", PRINT("%hhd %hd", PAIR(0x10101, 0x10101)));
  check_prints("[  ab] (null) 0x10", PRINT("[%4s] %s %p\0ab", IN_TEXT + 12, 0, 16));
}

static void test_widths_and_precisions(void) {
  check_prints("[7  ]", PRINT("[%*d]", PAIR(-3, 7)));
  check_prints("1.500000", PRINT("%.*f", PAIR(-3, 0), ONE_AND_A_HALF));
  check_prints("ab", PRINT("%.2000000000s\0ab", IN_TEXT + 14));
  static const char unterminated[] = {'%', '.', '2', 's', 0, 'a', 'b'};
  check_prints("ab", PRINT(unterminated, IN_TEXT + 5));
  char *flags = repeat("%", "+", 100, "d");
  check_prints("+7", run_printing("print", flags, strlen(flags) + 1, WORDS(7)));
  free(flags);
}

static void test_unknown_conversions_are_text(void) {
  check_prints("%n %lln %1$n %m %5-d %1.1.1s %", PRINT("%n %lln %1$n %m %5-d %1.1.1s %", IN_TEXT));
}

static void test_bad_addresses(void) {
  static const char unterminated_format[] = {'a'}, unterminated_string[] = {'%', 's', 0, 'a'};
  check_ends(EXEC_FAULT, "out-of-bounds read", PRINT(unterminated_format, 0));
  check_ends(EXEC_FAULT, "out-of-bounds read", PRINT(unterminated_string, IN_TEXT + 3));
  check_ends(EXEC_FAULT, "out-of-bounds read", PRINT("%s", (uintptr_t)"the host's own"));
  check_ends(EXEC_FAULT, "out-of-bounds read", PRINT("%d%d%d", 0));
  check_ends(EXEC_FAULT, "out-of-bounds read", run_printing("fail", "", 1, WORDS(IN_TEXT, 8, 1, IN_TEXT)));
}

static void test_limit(void) {
  const char *message = "more than 64 MiB before the program waits for them" OUR_LIMIT;
  Printed most = PRINT("%*d", PAIR(MAX_PRINTED_BYTES, 7));
  CHECK(most.status == EXEC_OK && most.size == MAX_PRINTED_BYTES);
  free(most.text);
  check_ends(EXEC_UNRESOLVED, message, PRINT("%*d", PAIR(MAX_PRINTED_BYTES + 1, 7)));
  check_ends(EXEC_UNRESOLVED, message, PRINT("%*d", PAIR(INT32_MIN, 7)));
  check_ends(EXEC_UNRESOLVED, message, PRINT("%.99999999999999999999999f", 0));
}

int main(void) {
  test_conversions();
  test_widths_and_precisions();
  test_unknown_conversions_are_text();
  test_bad_addresses();
  test_limit();
  return finish_checks();
}
