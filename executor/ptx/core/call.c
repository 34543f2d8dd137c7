// call and ret. Arguments and results are copied between the caller's .param variables or registers and the
// callee's, byte for byte, so whatever the caller did not store arrives as poison.
#include "executor/ptx/core/core.h"
#include "executor/ptx/parse/decoder.h"

// An argument or a result, on either side of a call.
typedef struct {
  bool in_frame;
  uint32_t place, size;     // `place` is an offset in the frame, or a row
  const uint64_t *constant; // for a literal
  uint32_t alignment;       // in the frame
} Slot;

typedef struct {
  Slot *items;
  size_t count;
} Slots;

typedef struct {
  const Symbol *callee; // NULL if the call is indirect
  PtxOperand address;
  Slots results, arguments;
} Call;

static Slot slot_of_parameter(const Symbol *parameter) {
  return (Slot){parameter->kind == SYMBOL_IN_FRAME, parameter->place, parameter->size, NULL, parameter->alignment};
}

static uint8_t *slot_bytes(const Warp *warp, const Frame *frame, Slot slot, unsigned lane) {
  if (slot.in_frame) return local_bytes(warp, lane, frame->local_start + slot.place);
  return (uint8_t *)&(slot.constant ? slot.constant : frame->registers[slot.place])[lane];
}

static void copy_slot(Warp *warp, LaneMask lanes, const Frame *to_frame, Slot to, const Frame *from_frame, Slot from) {
  uint32_t size = to.size < from.size ? to.size : from.size;
  if (!size) return;
  FOR_LANES(lane, lanes) memcpy(slot_bytes(warp, to_frame, to, lane), slot_bytes(warp, from_frame, from, lane), size);
}

// Arguments travel in 32-bit registers, and a greater alignment changes which ones.
static bool same_alignment(uint64_t a, uint64_t b) { return a == b || (a <= 4 && b <= 4); }

static bool slots_match(Slots slots, Parameters parameters) {
  if (slots.count != parameters.count) return false;
  for (size_t i = 0; i < slots.count; i++) {
    const Symbol *parameter = &parameters.items[i];
    if (parameter->kind == SYMBOL_REGISTER && parameter->size > sizeof(uint64_t)) return false;
    if (slots.items[i].in_frame ? slots.items[i].size != parameter->size : parameter->size > sizeof(uint64_t))
      return false;
    if (slots.items[i].in_frame && !same_alignment(slots.items[i].alignment, parameter->alignment)) return false;
  }
  return true;
}

static void call_builtin(Warp *warp, const Call *call, const Function *callee, LaneMask lanes) {
  const Builtin *builtin = find_builtin(machine_of(warp)->executor, callee->symbol->name);
  if (!builtin || builtin->argument_count != call->arguments.count || call->results.count > 1)
    warp_unresolved(warp, "unknown function %.*s", TEXT_ARGUMENTS(callee->symbol->name));
  const Frame *frame = warp->state->running.frame;
  FOR_LANES(lane, lanes) {
    uint64_t arguments[MAX_BUILTIN_ARGUMENTS] = {0};
    for (size_t i = 0; i < call->arguments.count; i++) {
      Slot slot = call->arguments.items[i];
      memcpy(&arguments[i], slot_bytes(warp, frame, slot, lane), slot.size < 8 ? slot.size : 8);
    }
    uint64_t result = builtin->call(warp, lane, arguments);
    if (!call->results.count) continue;
    Slot slot = call->results.items[0];
    memcpy(slot_bytes(warp, frame, slot, lane), &result, slot.size < 8 ? slot.size : 8);
  }
}

// A function whose address came from an earlier launch was not seen when this one laid out its shared memory.
static void check_shared_variables(Warp *warp, const Function *callee) {
  for (const Reference *reference = callee->symbol->references; reference; reference = reference->next)
    if (reference->symbol->kind == SYMBOL_SHARED && reference->symbol->visit != machine_of(warp)->module->last_visit)
      warp_unresolved(warp, "%.*s uses shared memory, but the kernel never names it",
                      TEXT_ARGUMENTS(callee->symbol->name));
}

// The flag of add.cc outlives neither a call nor a return.
static void spoil_carry(Warp *warp, LaneMask lanes) {
  warp->carry = (warp->carry & ~lanes) | ((LaneMask)UNINITIALIZED_BITS & lanes);
}

static void call_function(Warp *warp, const Call *call, Function *callee, LaneMask lanes) {
  Text name = callee->symbol->name;
  if (!callee->body) {
    call_builtin(warp, call, callee, lanes);
    return;
  }
  PtxModule *module = machine_of(warp)->module;
  decode_function(module, callee);
  if (callee->error) warp_unresolved(warp, "cannot read %.*s: %s", TEXT_ARGUMENTS(name), callee->error);
  if (callee->symbol->visit != module->last_visit) check_shared_variables(warp, callee);
  if (callee->is_kernel || !slots_match(call->arguments, callee->parameters) ||
      !slots_match(call->results, callee->results))
    warp_fault(warp, __builtin_ctz(lanes), "the call does not match the signature of %.*s", TEXT_ARGUMENTS(name));
  count_step(warp);
  Frame *caller = warp->state->running.frame;
  Frame *frame = enter_frame(warp, caller, warp->instruction, callee, lanes);
  for (size_t i = 0; i < call->arguments.count; i++)
    copy_slot(warp, lanes, frame, slot_of_parameter(&callee->parameters.items[i]), caller, call->arguments.items[i]);
  spoil_carry(warp, lanes);
  divert(warp, (Path){lanes, PATH_READY, frame, callee->instructions, NULL});
}

static void run_direct_call(Warp *warp, const Instruction *instruction) {
  const Call *call = instruction->details;
  call_function(warp, call, call->callee->function, warp->active);
}

static void run_indirect_call(Warp *warp, const Instruction *instruction) {
  const Call *call = instruction->details;
  const PtxModule *module = machine_of(warp)->module;
  Row addresses;
  read_addresses(warp, &call->address, addresses);
  for (LaneMask rest = warp->active; rest;) {
    uint64_t address = addresses[__builtin_ctz(rest)], index = (address - FUNCTION_START) / FUNCTION_SPACING;
    if (address % FUNCTION_SPACING || index >= module->functions.count)
      warp_fault(warp, __builtin_ctz(rest), "call to address %#jx, which is no function", (uintmax_t)address);
    LaneMask same = 0;
    FOR_LANES(lane, rest) same |= addresses[lane] == address ? lane_bit[lane] : 0;
    call_function(warp, call, module->functions.items[index], same);
    rest &= ~same;
  }
}

void run_return(Warp *warp, const Instruction *instruction) {
  (void)instruction;
  Frame *frame = warp->state->running.frame;
  if (!frame->caller) {
    exit_lanes(warp, warp->active);
    return;
  }
  const Call *call = frame->call->details;
  for (size_t i = 0; i < call->results.count; i++)
    copy_slot(warp, warp->active, frame->caller, call->results.items[i], frame,
              slot_of_parameter(&frame->function->results.items[i]));
  spoil_carry(warp, warp->active);
  divert(warp, (Path){warp->active, PATH_READY, frame->caller, frame->call + 1, NULL});
  leave_frame(warp, frame, warp->active);
}

static Slot slot_of_term(Decoder *decoder, const Term *term, bool is_result) {
  if (term->kind == TERM_SYMBOL && term->symbol->kind == SYMBOL_IN_FRAME && !term->offset)
    return slot_of_parameter(term->symbol);
  bool is_float = term->kind == TERM_LITERAL && term->literal.kind == LITERAL_F32;
  PtxOperand operand = (is_result ? append_destination : append_source)(decoder, term, is_float ? PTX_F32 : PTX_B64);
  if (operand.is_immediate) return (Slot){.size = operand.bits / 8, .constant = (const uint64_t *)operand.place};
  return (Slot){.place = operand.place / sizeof(Row), .size = operand.bits / 8};
}

static Slots take_slots(Decoder *decoder, bool are_results) {
  Slots slots;
  const Term *terms = take_terms(decoder, SHAPE_LIST, &slots.count);
  slots.items = arena_allocate(&decoder->state->parser->module->arena, slots.count * sizeof(Slot));
  for (size_t i = 0; i < slots.count; i++) slots.items[i] = slot_of_term(decoder, &terms[i], are_results);
  return slots;
}

static Handler *decode_call(Decoder *decoder) {
  take_modifier(decoder, "uni");
  Call *call = new_details(decoder, sizeof *call);
  call->results = take_slots(decoder, true);
  size_t count;
  const Term *target = take_terms(decoder, SHAPE_PLAIN, &count);
  if (!target) return NULL;
  call->arguments = take_slots(decoder, false);
  if (target->kind == TERM_SYMBOL && target->symbol->function && !target->offset) {
    call->callee = target->symbol;
    return run_direct_call;
  }
  call->address = append_source(decoder, target, PTX_U64);
  return take_terms(decoder, SHAPE_PLAIN, &count) ? run_indirect_call : NULL; // its prototype or list of targets
}

static Handler *decode_return(Decoder *decoder) {
  take_modifier(decoder, "uni");
  end_flow(decoder);
  return run_return;
}

const Opcode call_opcodes[] = {{"call", decode_call, NULL}, {"ret", decode_return, NULL}, {0}};
