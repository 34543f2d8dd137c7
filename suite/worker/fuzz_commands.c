#include "suite/worker/fuzz_commands.h"

#include "suite/fuzz/edit.h"
#include "suite/fuzz/generated_case.h"
#include "suite/fuzz/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void print_prefix(int count, char **words) {
  unsigned features = 0;
  for (int i = 1; i < count; i++) features |= feature_bits(words[i]) & ~UNKNOWN_FEATURE;
  printf("fuzz/%s-%x/\n", words[0], features);
}

// Leaves out the forms that every kernel has.
static void print_ingredient(Node *node, __attribute__((unused)) void *context) {
  static const char *const constructs[FORM_COUNT] = {
      [FORM_choice] = "if", [FORM_assumed] = "assume", [FORM_atomic] = "atomic", [FORM_barrier] = "barrier",
      [FORM_if] = "if",     [FORM_switch] = "switch",  [FORM_loop] = "loop",     [FORM_leave] = "goto"};
  if (node->form == FORM_operation) printf(" %s", node->operation->name);
  if (node->form == FORM_call) printf(" call-%s", passing_names[passing_of(node)]);
  if (node->form == FORM_load) printf(node->slot == ARRAY_LOCAL ? " local-array" : " shared-array");
  if (node->form == FORM_output && type_info[node->children[0]->type].bits == 8) printf(" byte-output");
  if (constructs[node->form]) printf(" %s", constructs[node->form]);
}

static void write_batch(int count, char **words) {
  FILE *out = fopen(words[0], "w");
  if (!out) die("cannot write %s: %s", words[0], strerror(errno));
  for (int i = 1; i < count; i++) {
    const Generated *generated = generate_case(words[i]);
    if (!generated) continue;
    const Program *program = &generated->program;
    if (ftell(out) == 0) print_prelude(out, program->target);
    char *symbol = format_string("k_%s", generated->kernel);
    fprintf(out, "\n#ifdef WC_WITH_%s // %s\n", generated->kernel, words[i]);
    print_operations(out, program, true);
    fprintf(out, "namespace %s {", generated->kernel);
    print_kernel(out, program, symbol);
    fputs("}\n#endif\n", out);
    free(symbol);

    printf("%s %s %u", words[i], generated->kernel, program_size(program));
    visit_nodes(program->root, print_ingredient, NULL);
    putchar('\n');
  }
  if (ferror(out) || fclose(out) != 0) die("cannot write %s: %s", words[0], strerror(errno));
}

static Generated *require_case(const char *name) {
  Generated *generated = generate_case(name);
  if (!generated) die("%s is no generated kernel", name);
  return generated;
}

static void print_source(const char *name, const char *symbol) {
  const Program *program = &require_case(name)->program;
  print_prelude(stdout, program->target);
  putchar('\n');
  print_operations(stdout, program, false);
  print_kernel(stdout, program, symbol);
}

static void print_edits(const char *name) {
  Generated *generated = require_case(name);
  Program *program = &generated->program;
  size_t used = offsetof(Program, nodes) + program->node_count * sizeof(Node);
  void *original = memcpy(allocate_zeroed(used, 1), program, used);
  unsigned size = program_size(program);
  for (Edit edit = 0; edit < edit_limit(program); edit++) {
    if (!apply_edit(program, edit)) continue;
    if (program_size(program) < size && evaluate_program(program, &generated->outputs))
      printf("%u %u\n", edit, program_size(program));
    memcpy(program, original, used);
  }
  free(original);
}

int run_fuzz_command(int count, char **words) {
  if (count >= 2 && strcmp(words[0], "prefix") == 0)
    print_prefix(count - 1, words + 1);
  else if (count >= 2 && strcmp(words[0], "batch") == 0)
    write_batch(count - 1, words + 1);
  else if (count == 3 && strcmp(words[0], "source") == 0)
    print_source(words[1], words[2]);
  else if (count == 2 && strcmp(words[0], "edits") == 0)
    print_edits(words[1]);
  else
    die("usage: warpcheck-worker fuzz prefix WAVE_SIZE FEATURE... | batch FILE CASE... | source CASE SYMBOL | edits "
        "CASE");
  return 0;
}
