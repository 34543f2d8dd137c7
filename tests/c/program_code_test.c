// Linking PTX, reading damaged fat binaries, and matching kernels' names.
#include "executor/cudart/fatbin.h"
#include "executor/cudart/link.h"
#include "executor/ptx/module.h"
#include "suite/worker/program_code.h"
#include "tests/c/check.h"

#include <stdlib.h>

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

static uint64_t value_of(const PtxModule *module, const char *name) {
  uint64_t value = 0;
  memcpy(&value, host_bytes(variable_address(module, find_symbol(module, name))), sizeof value);
  return value;
}

static uint64_t pointed_to_by(const PtxModule *module, const char *name) {
  return *(const uint64_t *)host_bytes(value_of(module, name));
}

static void test_linking(void) {
  const char *units[] = {
      HEADER ".global .u64 own = 1;\n.visible .global .u64 first = generic(own);\n.visible .global .u64 early = 5;\n"
             ".weak .global .u64 overridden = 6;\n.extern .global .u64 late;\n",
      HEADER ".global .u64 own = 2;\n.visible .global .u64 second = generic(own);\n.extern .global .u64 early;\n"
             ".visible .global .u64 overridden = 7;\n.visible .global .u64 late = 8;\n"};
  char *text = link_ptx(units, COUNT_OF(units));
  RegionTable memory = {0};
  PtxModule *module = parse_module(text, NULL, &memory);
  CHECK(!module->error);
  CHECK(pointed_to_by(module, "first") == 1 && pointed_to_by(module, "second") == 2);
  CHECK(value_of(module, "early") == 5 && value_of(module, "overridden") == 7 && value_of(module, "late") == 8);
  free_module(module);
  free_regions(&memory);
  free(text);
}

static void test_linking_empty_units(void) {
  char *text = link_ptx((const char *[]){"", "// a comment"}, 2);
  CHECK(strcmp(text, "") == 0);
  free(text);
}

// A header, and one entry of eight bytes of PTX for sm_80.
static void test_fat_binaries(void) {
  uint64_t words[11] = {0x00100001ba55ed50, 72, 0x0000004001010001, 8, 0, 80ULL << 32};
  memcpy(&words[10], "// text", 8);
  FatBinaries found = find_fat_binaries((const char *)words, sizeof words);
  EmbeddedPtx newer = extract_ptx(found, 90), older = extract_ptx(found, 75);
  CHECK(found.count == 1 && strcmp(newer.text, "// text") == 0);
  CHECK(!older.text && strstr(older.problem, "--arch sm_80"));
  words[3] = 9; // the payload now overruns the fat binary
  CHECK(newest_ptx_architecture(found.items[0]) == 0);
  CHECK(find_fat_binaries((const char *)words, sizeof words - 1).count == 0);
  free(newer.text);
  free(older.problem);
  free(found.items);
}

static void test_names(void) {
  CHECK(symbol_has_name("gemm", "gemm"));
  CHECK(symbol_has_name("_Z4gemmILi4EEvPf", "gemm"));
  CHECK(symbol_has_name("_ZN5tilesL4gemmEPf", "tiles::gemm"));
  CHECK(symbol_has_name("_ZN5tiles4gemmEPf", "gemm"));
  CHECK(!symbol_has_name("_ZN5tiles4gemmEPf", "tiles"));
  CHECK(!symbol_has_name("_Z5sgemmPf", "gemm"));
  CHECK(!symbol_has_name("_Z5scale4gemm", "gemm")); // a parameter's type
}

int main(void) {
  test_linking();
  test_linking_empty_units();
  test_fat_binaries();
  test_names();
  return finish_checks();
}
