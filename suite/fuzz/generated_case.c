// From a name to a program, and from a program to a trial.
#include "suite/fuzz/generated_case.h"

#include "suite/cases/digest.h"
#include "suite/fuzz/edit.h"
#include "suite/fuzz/generator.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const CaseFile generated_cases = {.name = "fuzz"};

static void add_outputs(Trial *trial, const Outputs *outputs, Type type) {
#define OUTPUT_NAME(name, ...) "out_" #name,
  static const char *const names[TYPE_COUNT] = {NUMBER_TYPES(OUTPUT_NAME)};
  Buffer *buffer = add_buffer(trial, names[type], ROLE_OUTPUT, type, THREADS * OUTPUT_SLOTS);
  buffer->row_length = OUTPUT_SLOTS;
  for (unsigned slot = 0; slot < OUTPUT_SLOTS; slot++)
    EACH_THREAD (thread, outputs->written[type][slot])
      expect_bits(buffer, thread * OUTPUT_SLOTS + slot, outputs->values[type][slot].of[thread]);
}

typedef struct {
  Buffer *buffer;
  size_t filled;
} Inputs;

static void add_input_row(Node *node, void *context) {
  Inputs *inputs = context;
  for (unsigned thread = 0; node->form == FORM_input && thread < THREADS; thread++)
    set_bits(inputs->buffer, inputs->filled++, node->values.of[thread]);
}

static size_t find_thread_inputs(const Trial *trial, __attribute__((unused)) const Buffer *output, size_t index,
                                 Operand *operands) {
  size_t count = 0;
  for (const Buffer *buffer = trial->buffers; buffer < trial->buffers + trial->buffer_count; buffer++) {
    if (buffer->role == ROLE_INPUT)
      operands[count++] = (Operand){buffer, index / OUTPUT_SLOTS, buffer->count / THREADS, THREADS};
    if (buffer->role == ROLE_VALUE) operands[count++] = (Operand){buffer, 0, 1, 1};
  }
  return count;
}

static void prepare_generated(Trial *trial, const void *parameters) {
  static const char *const parameter_names[PARAMETERS] = {"p0", "p1", "p2", "p3"};
  const Generated *generated = parameters;
  const Program *program = &generated->program;
  Uses uses = uses_of(program->root);
  launch_threads(trial, THREADS);
  trial->find_operands = find_thread_inputs;
  for (Type type = 0; type < TYPE_COUNT; type++)
    if (uses.output_slots[type]) add_outputs(trial, &generated->outputs, type);
  if (uses.inputs) {
    Inputs inputs = {.buffer = add_buffer(trial, "in", ROLE_INPUT, TYPE_u64, uses.inputs * THREADS)};
    visit_nodes(program->root, add_input_row, &inputs);
  }
  for (unsigned slot = 0; slot < PARAMETERS; slot++)
    if (uses.parameters >> slot & 1)
      set_bits(add_buffer(trial, parameter_names[slot], ROLE_VALUE, TYPE_u64, 1), 0, program->parameters[slot]);
}

// Reads `before` and then a number. On a mismatch, sets `*text` to NULL.
static uint64_t read_number(const char **text, const char *before, int base) {
  char *end = NULL;
  const char *digits = *text && strncmp(*text, before, strlen(before)) == 0 ? *text + strlen(before) : NULL;
  uint64_t number = digits ? strtoull(digits, &end, base) : 0;
  *text = end == digits ? NULL : end;
  return number;
}

Generated *generate_case(const char *name) {
  static Generated generated;
  const char *rest = name;
  Target target = {.wave_size = read_number(&rest, "fuzz/", 10)};
  target.features = read_number(&rest, "-", 16) & ~UNKNOWN_FEATURE;
  uint64_t seed = read_number(&rest, "/", 10), index = read_number(&rest, "-", 10);
  if (!rest || (target.wave_size != 32 && target.wave_size != 64)) return NULL;

  memset(&generated.program, 0, offsetof(Program, nodes));
  generate_program(&generated.program, target, seed, index);
  while (rest && *rest) apply_edit(&generated.program, read_number(&rest, "-", 10));
  if (!rest || !evaluate_program(&generated.program, &generated.outputs)) return NULL;

  snprintf(generated.kernel, sizeof generated.kernel, "f%016" PRIx64, digest_bytes(0, name, strlen(name)));
  generated.test = (Case){.kernel = generated.kernel, .prepare = prepare_generated, .parameters = &generated};
  return &generated;
}
