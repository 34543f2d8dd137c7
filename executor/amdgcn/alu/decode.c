// Finds an ALU opcode's form, and reads its operands and the modifiers of the VOP3, VOP3P, SDWA and DPP encodings.
#include "executor/amdgcn/alu/alu.h"

const ValueTypeInfo gcn_types[VALUE_TYPE_COUNT] = {
    [NO_TYPE] = {"", 0, false, NULL},      [BIT] = {"", 1, false, NULL},          [U8] = {"u8", 8, false, NULL},
    [I8] = {"i8", 8, true, NULL},          [U16] = {"u16", 16, false, NULL},      [I16] = {"i16", 16, true, NULL},
    [U24] = {"u24", 24, false, NULL},      [I24] = {"i24", 24, true, NULL},       [U32] = {"u32", 32, false, NULL},
    [I32] = {"i32", 32, true, NULL},       [U64] = {"u64", 64, false, NULL},      [I64] = {"i64", 64, true, NULL},
    [F16] = {"f16", 16, false, &soft_f16}, [F32] = {"f32", 32, false, &soft_f32}, [F64] = {"f64", 64, false, &soft_f64},
};

ValueType gcn_type_named(const char *name) {
  for (ValueType type = U8; *name && type < VALUE_TYPE_COUNT; type++)
    if (gcn_types[type].name[0] == (*name == 'b' ? 'u' : *name) && same_text(gcn_types[type].name + 1, name + 1))
      return type;
  return NO_TYPE;
}

const Form *gcn_find_form(GcnModule *module, const char *opcode) {
  static FindForm *const finders[] = {gcn_find_integer_form, gcn_find_bit_form, gcn_find_float_form,
                                      gcn_find_division_form, gcn_find_compare_form};
  static const Form none;
  const Form **slot = (const Form **)map_slot(&module->forms, &module->arena, opcode, strlen(opcode));
  for (size_t i = 0; i < COUNT_OF(finders) && !*slot; i++) *slot = finders[i](module, opcode);
  if (!*slot) *slot = &none;
  return *slot == &none ? NULL : *slot;
}

static unsigned count_sources(const Form *form) {
  unsigned count = 0;
  while (count < MAX_SOURCES && form->sources[count]) count++;
  return count;
}

// Leaves them in the order of the form's types, those that the text does not show included.
static void take_sources(Decoder *decoder, const Form *form) {
  Instruction *instruction = decoder->instruction;
  Operand *sources = &instruction->operands[instruction->operand_count];
  unsigned count = count_sources(form), traits = form->traits;
  unsigned written = count - ((traits & (ACCUMULATES | READS_SCC | READS_VCC | SAVES_EXEC)) != 0);
  for (unsigned i = 0; i < written; i++) gcn_take_operand(decoder);
  if (traits & ACCUMULATES) gcn_add_operand(decoder, instruction->operands[0]);
  if (traits & READS_SCC) gcn_add_operand(decoder, register_operand(SCC, 1));
  if (traits & READS_VCC) gcn_add_operand(decoder, register_operand(VCC, 2));
  if (traits & SAVES_EXEC) gcn_add_operand(decoder, register_operand(EXEC, 2));
  if (traits & REVERSED) {
    Operand first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
  }
  for (unsigned i = 0; i < count; i++) {
    const ValueTypeInfo *type = &gcn_types[form->sources[i]];
    gcn_size_constant(&sources[i], type->bits, type->format, type->is_signed);
  }
}

static void take_selection(Decoder *decoder, const char *modifier, Selection *selection) {
  static const struct NamedSelection {
    const char *name;
    Selection selection;
  } selections[] = {{"BYTE_0", {0, 8}},  {"BYTE_1", {8, 8}},   {"BYTE_2", {16, 8}}, {"BYTE_3", {24, 8}},
                    {"WORD_0", {0, 16}}, {"WORD_1", {16, 16}}, {"DWORD", {0, 32}}};
  const char *name = gcn_take_modifier(decoder, modifier);
  if (!name) return;
  const struct NamedSelection *found;
  FIND_NAMED(found, selections, name);
  if (!found) gcn_reject(decoder, name);
  *selection = found->selection;
}

static void take_sub_dword_modifiers(Decoder *decoder, VectorDetails *details) {
  take_selection(decoder, "src0_sel", &details->sources[0][written_place(&details->form, 0)]);
  take_selection(decoder, "src1_sel", &details->sources[0][written_place(&details->form, 1)]);
  take_selection(decoder, "dst_sel", &details->destination);
  const char *rest = gcn_take_modifier(decoder, "dst_unused");
  if (rest) details->rest = strstr(rest, "PRESERVE") ? REST_KEPT : strstr(rest, "SEXT") ? REST_SIGN : REST_CLEARED;
}

// op_sel picks the half of each source, and after them that of the destination. op_sel_hi does so for the upper result.
static void take_half_modifiers(Decoder *decoder, VectorDetails *details) {
  const Form *form = &details->form;
  bool packed = form->traits & PACKED;
  const unsigned halves[] = {gcn_take_list(decoder, "op_sel", 1, 0),
                             packed ? gcn_take_list(decoder, "op_sel_hi", 1, ~0U) : 0};
  const unsigned negated[] = {packed ? gcn_take_list(decoder, "neg_lo", 1, 0) : 0,
                              packed ? gcn_take_list(decoder, "neg_hi", 1, 0) : 0};
  for (unsigned half = 0; half <= packed; half++)
    for (unsigned i = 0; i < details->source_count; i++) {
      unsigned place = written_place(form, i), bits = gcn_types[form->sources[i]].bits;
      bool upper = halves[half] >> place & 1;
      if (upper && bits != 16 && !(form->traits & (PACKED | PICKS_WORDS)))
        gcn_reject(decoder, "op_sel on a whole word");
      details->sources[half][i] = (Selection){upper ? bits : 0, bits};
      details->negated[half] |= (negated[half] >> place & 1) << i;
    }
  bool upper = form->traits & HIGH_HALF || (form->traits & KEEPS_HALF && halves[0] >> details->source_count & 1);
  details->destination = (Selection){upper ? 16 : 0, gcn_types[form->result].bits << packed};
  details->rest = form->traits & KEEPS_HALF ? REST_KEPT : REST_CLEARED;
}

static Handler *decode_vector(Decoder *decoder, const Form *form) {
  VectorDetails details = {
      .form = *form, .first_source = form->traits & WRITES_MASK ? 2 : 1, .source_count = count_sources(form)};
  unsigned narrow = form->traits & MIXED ? gcn_take_list(decoder, "op_sel_hi", 1, 0) : 0;
  for (unsigned i = 0; i < details.source_count; i++)
    if (narrow >> i & 1) details.form.sources[i] = F16;
  gcn_take_operands(decoder, details.first_source);
  take_sources(decoder, &details.form);
  take_half_modifiers(decoder, &details);
  take_sub_dword_modifiers(decoder, &details);
  details.clamps = gcn_take_modifier(decoder, "clamp");
  details.shuffle = gcn_take_shuffle(decoder);
  gcn_give_alu_roles(decoder, &details);
  gcn_set_details(decoder, &details, sizeof details);
  bool selects = details.shuffle || details.clamps || strstr(decoder->statement->name, "_sdwa");
  return form->traits & COPIES && !selects ? gcn_run_copy : gcn_run_vector;
}

static Handler *decode_scalar(Decoder *decoder, const Form *form) {
  if (form->result == BIT)
    gcn_add_operand(decoder, register_operand(SCC, 1));
  else
    gcn_take_operand(decoder);
  take_sources(decoder, form);
  decoder->instruction->details = form;
  return gcn_run_scalar;
}

Handler *gcn_decode_alu(Decoder *decoder) {
  const Form *form = gcn_find_form(decoder->module, decoder->opcode);
  if (!form) return NULL;
  return starts_with(decoder->opcode, "s_") ? decode_scalar(decoder, form) : decode_vector(decoder, form);
}
