// All threads go through the tree in step, under a mask of those that are active. That is one legal schedule, and the
// checks make sure that every other gives the same: between two barriers, shared memory is only read, or each element
// is written once or only atomically; all threads reach each barrier; and a collective's mask names just the active
// lanes.
#include "suite/fuzz/evaluate.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct {
  const Program *program;
  Outputs *outputs;
  bool undefined;
  Threads active;

  Values variables[MAX_VARIABLES], local[LOCAL_ELEMENTS];
  uint64_t shared[THREADS];
  bool read; // what was done to `shared` since the last barrier
  uint64_t written, updated;

  Threads waiting[MAX_DEPTH]; // at the end of each open block
  unsigned depth, function_depth;
} State;

static Values value_of(State *, Node *);
static void execute(State *, Node *);

static void require(State *state, Node *node, bool defined) {
  if (!defined) state->undefined = node->undefined = true;
}

static uint64_t converted(State *state, Node *parent, Type to, Type from, uint64_t bits) {
  if (to == TYPE_b1) return is_float(from) ? number_value(from, bits) != 0 : bits != 0;
  if (!is_float(from)) {
    s128 value = from == TYPE_u64 ? (s128)bits : integer_value(from, bits);
    return is_float(to) ? number_bits(to, rounded_integer(to, ROUND_rn, value)) : (uint64_t)value & type_mask(to);
  }
  double value = number_value(from, bits);
  if (is_float(to)) return number_bits(to, value);
  bool fits = truncates_into(type_info[to].bits, type_info[to].kind == KIND_SIGNED, value);
  require(state, parent, fits);
  return fits ? (uint64_t)(s128)value & type_mask(to) : 0;
}

static Values child_as(State *state, Node *parent, unsigned index, Type type) {
  Node *child = parent->children[index];
  Values values = value_of(state, child);
  if (child->type != type)
    EACH_THREAD (thread, state->active)
      values.of[thread] = converted(state, parent, type, child->type, values.of[thread]);
  return values;
}

static Threads threads_where(State *state, Node *parent, unsigned index) {
  Values condition = child_as(state, parent, index, TYPE_b1);
  Threads threads = 0;
  EACH_THREAD (thread, state->active) threads |= condition.of[thread] << thread;
  return threads;
}

static void copy_active(const State *state, Values *to, Values from) {
  EACH_THREAD (thread, state->active) to->of[thread] = from.of[thread];
}

// A compiler may load before it knows that the value is wanted, and the executors would report that as a race. So each
// load of shared memory counts as a read of all of it, even where no thread gets to it.
static void note_shared_read(Node *node, void *context) {
  State *state = context;
  if (node->form != FORM_load || node->slot != ARRAY_SHARED) return;
  require(state, node, !(state->written | state->updated));
  state->read = true;
}

// The sets hold elements, of which there is one a thread.
static void note_shared_write(State *state, Node *node, const Values *index) {
  EACH_THREAD (thread, state->active) {
    uint64_t element = UINT64_C(1) << index->of[thread] % THREADS;
    bool is_atomic = node->form == FORM_atomic;
    require(state, node, !state->read && !(element & (is_atomic ? state->written : state->written | state->updated)));
    *(is_atomic ? &state->updated : &state->written) |= element;
  }
}

static uint64_t *element(State *state, const Node *node, unsigned thread, const Values *index) {
  size_t at = index->of[thread] % array_length(node->slot);
  return node->slot == ARRAY_LOCAL ? &state->local[at].of[thread] : &state->shared[at];
}

static void constant_value(State *state, Node *node, Values *result) {
  EACH_THREAD (thread, state->active) result->of[thread] = node->bits;
}

static void input_value(State *state, Node *node, Values *result) { copy_active(state, result, node->values); }

static void parameter_value(State *state, Node *node, Values *result) {
  uint64_t bits = state->program->parameters[node->slot] & type_mask(node->type);
  EACH_THREAD (thread, state->active) result->of[thread] = bits;
}

static void thread_value(State *state, Node *node, Values *result) {
  EACH_THREAD (thread, state->active) result->of[thread] = thread >> node->slot;
}

static void variable_value(State *state, Node *node, Values *result) { *result = state->variables[node->slot]; }

static void cast_value(State *state, Node *node, Values *result) { *result = child_as(state, node, 0, node->type); }

static void collective_value(State *state, Node *node, const Values *operands, Values *result) {
  const Operation *operation = node->operation;
  Target target = state->program->target;
  EACH_THREAD (thread, state->active) {
    unsigned lane = thread % target.wave_size, first = thread - lane;
    uint64_t lanes = state->active >> first & whole_wave(target);
    Wave wave = {.size = target.wave_size, .undefined = operands[0].of[thread] != lanes};
    for (unsigned i = 0; i < operation->arity; i++) {
      wave.operands[i] = &operands[i].of[first];
      if (operation->uniform_operands >> i & 1)
        wave.undefined |= wave.operands[i][lane] != wave.operands[i][lowest_one(lanes)];
    }
    result->of[thread] = operation->across(operation, &wave, lane) & type_mask(node->type);
    require(state, node, !wave.undefined);
  }
}

static void operation_value(State *state, Node *node, Values *result) {
  Values operands[MAX_OPERANDS];
  for (unsigned i = 0; i < node->count; i++) operands[i] = child_as(state, node, i, node->operation->operands[i]);
  if (node->operation->across) {
    collective_value(state, node, operands, result);
    return;
  }
  EACH_THREAD (thread, state->active) {
    uint64_t own[MAX_OPERANDS];
    for (unsigned i = 0; i < node->count; i++) own[i] = operands[i].of[thread];
    require(state, node, apply_row(node->operation, own, &result->of[thread]));
  }
}

static void choice_value(State *state, Node *node, Values *result) {
  Threads before = state->active, first = threads_where(state, node, 0);
  for (unsigned i = 1; i <= 2; i++) {
    state->active = i == 1 ? first : before & ~first;
    copy_active(state, result, child_as(state, node, i, node->type));
  }
  state->active = before;
}

static void assumed_value(State *state, Node *node, Values *result) {
  *result = child_as(state, node, 0, node->type);
  uint64_t mask = type_mask(node->type), span = (node->highest - node->bits) & mask;
  EACH_THREAD (thread, state->active) require(state, node, ((result->of[thread] - node->bits) & mask) <= span);
}

static void load_value(State *state, Node *node, Values *result) {
  Values index = child_as(state, node, 0, TYPE_u32);
  note_shared_read(node, state);
  EACH_THREAD (thread, state->active) result->of[thread] = *element(state, node, thread, &index);
}

static void execute_block(State *state, Node *node) {
  state->waiting[state->depth++] = 0;
  for (unsigned i = 0; i < node->count; i++) execute(state, node->children[i]);
  state->active |= state->waiting[--state->depth];
}

static void execute_leave(State *state, Node *node) {
  unsigned outermost = state->function_depth, innermost = state->depth - 1;
  state->waiting[innermost - outermost > node->slot ? innermost - node->slot : outermost] |= state->active;
  state->active = 0;
}

static void execute_call(State *state, Node *node) {
  unsigned caller_depth = state->function_depth;
  state->function_depth = state->depth;
  execute(state, node->children[0]);
  state->function_depth = caller_depth;
}

static void execute_assign(State *state, Node *node) {
  copy_active(state, &state->variables[node->slot],
              child_as(state, node, 0, state->program->variable_types[node->slot]));
}

static void execute_output(State *state, Node *node) {
  Type type = output_type(node);
  copy_active(state, &state->outputs->values[type][node->slot], child_as(state, node, 0, type));
  state->outputs->written[type][node->slot] |= state->active;
}

static void execute_store(State *state, Node *node) {
  Values index = child_as(state, node, 0, TYPE_u32);
  Values value = child_as(state, node, 1, state->program->array_types[node->slot]);
  if (node->slot == ARRAY_SHARED) note_shared_write(state, node, &index);
  EACH_THREAD (thread, state->active) *element(state, node, thread, &index) = value.of[thread];
}

static void execute_atomic(State *state, Node *node) {
  Type type = state->program->array_types[ARRAY_SHARED];
  Values index = child_as(state, node, 0, TYPE_u32), value = child_as(state, node, 1, type);
  note_shared_write(state, node, &index);
  EACH_THREAD (thread, state->active) {
    uint64_t *target = element(state, node, thread, &index), operand = value.of[thread];
    bool is_greater = integer_value(type, operand) > integer_value(type, *target);
    const uint64_t results[ATOMIC_COUNT] = {[ATOMIC_ADD] = *target + operand,
                                            [ATOMIC_XOR] = *target ^ operand,
                                            [ATOMIC_MAX] = is_greater ? operand : *target};
    *target = results[state->program->atomic] & type_mask(type);
  }
}

static void execute_barrier(State *state, Node *node) {
  require(state, node, state->active == UINT64_MAX);
  state->read = false;
  state->written = state->updated = 0;
}

// Returns the threads that reach the statement's end.
static Threads execute_for(State *state, Node *statement, Threads threads) {
  state->active = threads;
  execute(state, statement);
  return state->active;
}

static void execute_if(State *state, Node *node) {
  Threads before = state->active, taken = threads_where(state, node, 0);
  Threads after = execute_for(state, node->children[1], taken);
  state->active = after | execute_for(state, node->children[2], before & ~taken);
}

static void execute_switch(State *state, Node *node) {
  Values selector = child_as(state, node, 0, TYPE_u32);
  Threads entering[SWITCH_ARMS + 1] = {0}, done = 0;
  EACH_THREAD (thread, state->active) entering[selector.of[thread] % (SWITCH_ARMS + 1)] |= (Threads)1 << thread;
  for (unsigned arm = 0; arm < SWITCH_ARMS; arm++)
    *(node->bits >> arm & 1 ? &entering[arm + 1] : &done) |= execute_for(state, node->children[1 + arm], entering[arm]);
  state->active = done | entering[SWITCH_ARMS];
}

static void execute_loop(State *state, Node *node) {
  Threads done = 0;
  for (uint64_t counter = 0; state->active; counter++) {
    EACH_THREAD (thread, state->active) state->variables[node->slot].of[thread] = counter;
    Values bound = child_as(state, node, 0, TYPE_u32);
    EACH_THREAD (thread, state->active) done |= (Threads)(counter >= (bound.of[thread] & LOOP_LIMIT)) << thread;
    execute_for(state, node->children[1], state->active & ~done);
  }
  state->active = done;
}

static Values value_of(State *state, Node *node) {
#define VALUE_ROW(name, spelling) [FORM_##name] = name##_value,
  static void (*const evaluators[])(State *, Node *, Values *) = {EXPRESSION_FORMS(VALUE_ROW)};
  Values result = {0};
  bool at_fault_already = node->undefined; // a repair looks at the values that broke it
  evaluators[node->form](state, node, &result);
  if (!at_fault_already) copy_active(state, &node->values, result);
  node->ran |= state->active;
  return result;
}

static void execute(State *state, Node *node) {
#define EXECUTE_ROW(name, spelling) [FORM_##name] = execute_##name,
  static void (*const executors[])(State *, Node *) = {STATEMENT_FORMS(EXECUTE_ROW)};
  if (state->active)
    executors[node->form](state, node);
  else
    visit_nodes(node, note_shared_read, state);
}

bool evaluate_program(Program *program, Outputs *outputs) {
  memset(outputs->written, 0, sizeof outputs->written);
  State state = {.program = program, .outputs = outputs, .active = UINT64_MAX};
  execute(&state, program->root);
  return !state.undefined;
}
