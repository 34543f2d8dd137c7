// The tensor-core model against dot products measured on five GPUs, which are kept outside the repository.
#include "executor/common/tensor_core.h"
#include "support/support.h"
#include "tests/c/check.h"

#include <stdlib.h>

enum { MAX_K = 16, ROWS_A_FILE = 500 };

static const char folder[] = "../shared/tensor-core-vectors";

typedef struct {
  const char *name;
  unsigned sm;
  const SoftFormat *format;
} VectorFile;

static const VectorFile files[] = {
    {"v100-fp16", 70, &soft_f16},   {"a100-fp16", 80, &soft_f16},  {"a100-bf16", 80, &soft_bf16},
    {"a100-tf32", 80, &soft_tf32},  {"ada-fp16", 89, &soft_f16},   {"ada-bf16", 89, &soft_bf16},
    {"ada-tf32", 89, &soft_tf32},   {"h100-fp16", 90, &soft_f16},  {"h100-bf16", 90, &soft_bf16},
    {"h100-tf32", 90, &soft_tf32},  {"b200-fp16", 100, &soft_f16}, {"b200-bf16", 100, &soft_bf16},
    {"b200-tf32", 100, &soft_tf32},
};

// Reads the f32 bit patterns of one field into every `stride`th value, and returns how many there were.
static unsigned read_field(char **text, double *values, size_t stride) {
  unsigned count = 0;
  for (; count < MAX_K && **text && **text != ',' && **text != '\r'; count++)
    values[count * stride] = soft_to_double(&soft_f32, strtoul(*text, text, 16));
  *text += **text == ',';
  return count;
}

static void check_row(const VectorFile *file, char *text, int line) {
  double a[MAX_K], b[MAX_K * TENSOR_STRIP] = {0}, c[MAX_K] = {0}, expected[MAX_K];
  unsigned k = read_field(&text, a, 1);
  read_field(&text, b, TENSOR_STRIP);
  read_field(&text, c, 1);
  const SoftFormat *const outputs[] = {&soft_f32, &soft_f16};
  for (size_t i = 0; i < COUNT_OF(outputs) && read_field(&text, expected, 1); i++) {
    double d[TENSOR_STRIP] = {soft_to_double(outputs[i], soft_from_double(outputs[i], c[0], SOFT_NEAREST_EVEN))};
    TensorProduct product = {1, TENSOR_STRIP, k, k, a, b, NULL, d, file->format, file->format, outputs[i]};
    tensor_core_multiply(tensor_core(file->sm, file->format), &product);
    CHECK_WITH(d[0] == expected[0], "%s, row %d, output %zu: %a, not %a", file->name, line, i, d[0], expected[0]);
  }
}

int main(void) {
  for (const VectorFile *file = files; file < files + COUNT_OF(files); file++) {
    char *path = format_string("%s/%s.csv", folder, file->name), *text = read_file(path, NULL);
    free(path);
    if (!text && file == files) {
      printf("skipped: %s is absent\n", folder);
      return EXIT_SKIPPED;
    }
    if (!text) die("%s lacks %s.csv", folder, file->name);
    int rows = 0;
    strtok(text, "\n"); // the header
    for (char *line; (line = strtok(NULL, "\n"));) check_row(file, line, ++rows);
    CHECK_EQUAL(rows, ROWS_A_FILE);
    free(text);
  }
  return finish_checks();
}
