// Draws what one kernel keeps to (see generator.h).
#include "suite/fuzz/generator.h"

enum { TYPE_ATTEMPTS = 30 };

static const Type any_types[] = {TYPE_s32, TYPE_u32, TYPE_s32, TYPE_u32, TYPE_s16, TYPE_u16, TYPE_s64,
                                 TYPE_u64, TYPE_s8,  TYPE_u8,  TYPE_f32, TYPE_f32, TYPE_f64};

static const struct {
  Form form;
  unsigned percent;
} optional_forms[] = {{FORM_if, 55},     {FORM_loop, 35},    {FORM_switch, 12},  {FORM_leave, 25},
                      {FORM_call, 20},   {FORM_store, 15},   {FORM_barrier, 15}, {FORM_atomic, 40},
                      {FORM_choice, 35}, {FORM_assumed, 25}, {FORM_cast, 65},    {FORM_parameter, 35}};

Type draw_type(Generator *generator) { return generator->types[below(generator, PALETTE_TYPES)]; }

static const Operation *any_of(Generator *generator, const OperationGroup *group) {
  return &group->operations.items[below(generator, group->operations.count)];
}

static const OperationGroup *draw_group(Generator *generator) {
  const OperationGroup *groups = elementwise_groups();
  unsigned total = 0;
  for (unsigned i = 0; i < GROUP_COUNT; i++) total += groups[i].weight;
  for (unsigned point = below(generator, total); point >= groups->weight; groups++) point -= groups->weight;
  return groups;
}

// Gives NULL for one that the target lacks.
static const Operation *draw_operation(Generator *generator, const OperationGroup *group) {
  Type type = draw_type(generator);
  const Operation *operation = any_of(generator, group);
  unsigned attempts = group->by_type ? TYPE_ATTEMPTS : 1;
  while (attempts-- && operation->operands[operation->arity > 2] != type) operation = any_of(generator, group);
  return supports(generator->program->target, operation->features) ? operation : NULL;
}

static void draw_operations(Generator *generator) {
  const OperationGroup *speciality = draw_group(generator);
  for (unsigned count = 3 + below(generator, PALETTE_OPERATIONS - 2); generator->operation_count < count;) {
    const OperationGroup *group = chance(generator, 30) ? speciality : draw_group(generator);
    const Operation *operation = draw_operation(generator, group);
    if (operation) generator->operations[generator->operation_count++] = operation;
  }
  for (unsigned count = chance(generator, 25) ? PALETTE_COLLECTIVES : 0, attempt = 0;
       generator->collective_count < count && attempt < TYPE_ATTEMPTS; attempt++) {
    const Operation *operation = any_of(generator, collective_group());
    if (supports(generator->program->target, operation->features))
      generator->collectives[generator->collective_count++] = operation;
  }
}

void draw_palette(Generator *generator) {
  Program *program = generator->program;
  bool has_floats = supports(program->target, feature_bits("strict-floats"));
  for (unsigned i = 0; i < PALETTE_TYPES; i++) {
    Type type = i && chance(generator, 40) ? generator->types[0] : any_types[below(generator, COUNT_OF(any_types))];
    generator->types[i] = is_float(type) && !has_floats ? TYPE_s32 : type;
  }
  draw_operations(generator);
  for (size_t i = 0; i < COUNT_OF(optional_forms); i++)
    generator->forms |= (uint32_t)chance(generator, optional_forms[i].percent) << optional_forms[i].form;
  if (generator->collective_count) generator->forms |= 1U << FORM_if;
  generator->constant_percent = 15 + below(generator, 35);

  program->atomic = below(generator, ATOMIC_COUNT);
  for (Array array = 0; array < ARRAY_COUNT; array++) program->array_types[array] = draw_type(generator);
  if (has_form(generator, FORM_atomic))
    program->array_types[ARRAY_SHARED] = chance(generator, 50) ? TYPE_s32 : TYPE_u32;
}
