// The generator of `warpcheck fuzz`: its kernels are repeatable and varied, its evaluator refuses what is undefined,
// and its edits make kernels smaller.
#include "suite/fuzz/edit.h"
#include "suite/fuzz/generated_case.h"
#include "suite/fuzz/generator.h"
#include "suite/fuzz/print.h"
#include "tests/c/check.h"

#include <stdlib.h>

static Program program;
static Outputs outputs;

static Target full_target(void) { return (Target){32, ~(feature_bits("amd") | UNKNOWN_FEATURE)}; }

static char *source_of(const char *name) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  print_kernel(out, &generate_case(name)->program, "kernel");
  fclose(out);
  return text;
}

static void a_name_decides_its_kernel(void) {
  char *first = source_of("fuzz/32-7f/1-2"), *other = source_of("fuzz/32-7f/2-2"), *again = source_of("fuzz/32-7f/1-2");
  CHECK(strcmp(first, again) == 0);
  CHECK(strcmp(first, other) != 0);
  free(first);
  free(other);
  free(again);

  const char *const malformed[] = {"", "fuzz/", "fuzz/32-7f/1", "fuzz/48-7f/1-2", "fuzz/32-7f/1-2-", "fuzz/32-7f/1-2x"};
  for (size_t i = 0; i < COUNT_OF(malformed); i++) CHECK_WITH(!generate_case(malformed[i]), "%s", malformed[i]);
}

typedef struct {
  unsigned forms, passings, features;
  bool has_collective;
} Census;

static void count_node(Node *node, void *context) {
  Census *census = context;
  census->forms |= 1U << node->form;
  if (node->form == FORM_call) census->passings |= 1U << passing_of(node);
  if (node->form != FORM_operation) return;
  census->features |= node->operation->features;
  census->has_collective |= node->operation->across && node->ran;
}

static Census census_of(Target target) {
  Census census = {0};
  for (unsigned index = 0; index < 300; index++) {
    program.node_count = 0;
    generate_program(&program, target, 7, index);
    CHECK(evaluate_program(&program, &outputs));
    visit_nodes(program.root, count_node, &census);
  }
  return census;
}

static void kernels_use_all_and_only_what_the_target_has(void) {
  Census full = census_of(full_target());
  CHECK_EQUAL(full.forms, (1U << FORM_COUNT) - 1);
  CHECK_EQUAL(full.passings, (1U << PASSING_COUNT) - 1);
  CHECK(supports((Target){32, full.features}, feature_bits("cuda redux wmma-int8 mma-turing strict-floats")));

  Census amd = census_of((Target){64, feature_bits("amd")});
  CHECK_EQUAL(amd.features, feature_bits("amd"));
  CHECK(amd.has_collective);
}

static Node *node(Form form, unsigned slot, Node *first, Node *second) {
  Node *made = new_node(&program, form, TYPE_u32, slot);
  if (first) add_child(made, first);
  return second ? add_child(made, second) : made;
}

static Node *number(uint64_t value) { return constant_node(&program, TYPE_u32, value); }
static Node *thread(unsigned shift) { return node(FORM_thread, shift, NULL, NULL); }
static Node *barrier(void) { return node(FORM_barrier, 0, NULL, NULL); }
static Node *output(Node *value) { return node(FORM_output, 0, value, NULL); }
static Node *both(Node *first, Node *second) { return node(FORM_block, 0, first, second); }
static Node *only_if(Node *condition, Node *statement) {
  return add_child(node(FORM_if, 0, condition, both(statement, NULL)), both(NULL, NULL));
}

static Node *apply(const OperationGroup *group, const char *name, Node *first, Node *second) {
  const Operation *operation = group->operations.items;
  while (strcmp(operation->name, name) != 0) operation++;
  return add_child(add_child(operation_node(&program, operation), first), second);
}

static Node *signed_sum(uint64_t addend) {
  return apply(&elementwise_groups()[1], "int/operator/add_s32", thread(0), number(addend));
}

static Node *wave_sum(uint64_t lanes) {
  return apply(collective_group(), "fuzz/reduce_add_u32", number(lanes), thread(0));
}

static Node *assumed_at_most(uint64_t highest) {
  Node *assumed = node(FORM_assumed, 0, thread(0), NULL);
  assumed->highest = highest;
  return assumed;
}

static bool is_defined(Node *statement) {
  program.root = both(statement, NULL);
  return evaluate_program(&program, &outputs);
}

static void the_evaluator_refuses_what_is_undefined(void) {
  program.node_count = 0;
  program.target = full_target();
  program.array_types[ARRAY_SHARED] = TYPE_u32;

  CHECK(is_defined(output(signed_sum(INT32_MAX - 63))));
  CHECK(!is_defined(output(signed_sum(INT32_MAX - 62))));
  CHECK(is_defined(output(assumed_at_most(63))));
  CHECK(!is_defined(output(assumed_at_most(62))));

  Node *write_own = node(FORM_store, ARRAY_SHARED, thread(0), thread(0));
  Node *read_one = output(node(FORM_load, ARRAY_SHARED, number(5), NULL));
  CHECK(!is_defined(both(write_own, read_one)));
  CHECK(!is_defined(both(read_one, write_own)));
  CHECK(!is_defined(both(write_own, only_if(number(0), read_one))));
  CHECK(!is_defined(node(FORM_store, ARRAY_SHARED, number(0), number(1))));
  CHECK(!is_defined(both(node(FORM_atomic, ARRAY_SHARED, number(5), number(1)), read_one)));
  CHECK(!is_defined(only_if(thread(5), barrier())));
  CHECK(is_defined(both(write_own, both(barrier(), read_one))));
  CHECK_EQUAL(outputs.values[TYPE_u32][0].of[63], 5);

  CHECK(!is_defined(only_if(thread(0), output(wave_sum(UINT32_MAX)))));
  CHECK(!is_defined(output(wave_sum(UINT32_MAX - 1))));
  CHECK(is_defined(only_if(thread(5), output(wave_sum(UINT32_MAX)))));
  CHECK_EQUAL(outputs.written[TYPE_u32][0], UINT64_MAX << 32);
  CHECK_EQUAL(outputs.values[TYPE_u32][0].of[40], (32 + 63) * 16);
}

static void edits_can_take_any_kernel_apart(void) {
  Random random = {1};
  for (unsigned index = 0; index < 50; index++) {
    program.node_count = 0;
    generate_program(&program, full_target(), 7, index);
    for (unsigned tries = 0; tries < 50000 && program_size(&program) > 0; tries++)
      if (program.node_count < MAX_NODES) apply_edit(&program, random_below(&random, edit_limit(&program)));
    CHECK_EQUAL(program_size(&program), 0);
  }
}

int main(void) {
  a_name_decides_its_kernel();
  kernels_use_all_and_only_what_the_target_has();
  the_evaluator_refuses_what_is_undefined();
  edits_can_take_any_kernel_apart();
  return finish_checks();
}
