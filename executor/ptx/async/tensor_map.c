// The opaque object is a TensorMap behind a signature. Device code can change it (tensormap.replace) or overwrite
// it, so it is checked each time that a copy reads it.
#include "executor/ptx/async/tensor_map.h"

enum { MAP_ALIGNMENT = 64, MAX_BOX = 256, MAX_PIXELS = 1024, MAX_STEP = 8 };
#define SIGNATURE UINT64_C(0x70616d726f736e74)

typedef struct {
  TensorMap map;
  uint64_t signature;
} EncodedMap;

void encode_ptx_tensor_map(const TensorMap *map, void *encoded) {
  memset(encoded, 0, TENSOR_MAP_BYTES);
  memcpy(encoded, &(EncodedMap){*map, SIGNATURE}, sizeof(EncodedMap));
}

PtxType mapped_element_type(const TensorMap *map) {
  static const PtxType types[MAPPED_TYPE_COUNT] = {PTX_U8,  PTX_U16, PTX_U32, PTX_S32, PTX_U64,
                                                   PTX_S64, PTX_F16, PTX_F32, PTX_F64, PTX_BF16};
  return types[map->type];
}

static bool is_well_formed(const TensorMap *map) {
  if (map->type >= MAPPED_TYPE_COUNT || map->swizzle >= SWIZZLE_COUNT || map->address % CHUNK_BYTES) return false;
  if (map->interleave && map->rank < 3) return false;
  for (unsigned i = 0; i < map->rank; i++)
    if (!map->sizes[i] || !map->steps[i] || map->steps[i] > MAX_STEP || (i && map->strides[i - 1] % CHUNK_BYTES))
      return false;
  for (unsigned i = 0; i < (map->im2col ? 2U : map->rank); i++)
    if (!map->box[i] || map->box[i] > (map->im2col && i ? MAX_PIXELS : MAX_BOX)) return false;
  return map->box[0] * mapped_element_bytes(map) % CHUNK_BYTES == 0;
}

static EncodedMap read_encoded(Warp *warp, int lane, const uint8_t *bytes) {
  EncodedMap encoded;
  memcpy(&encoded, bytes, sizeof encoded);
  if (encoded.signature != SIGNATURE) warp_fault(warp, lane, "there is no tensor map at this address");
  return encoded;
}

TensorMap load_tensor_map(Warp *warp, int lane, uint64_t address, unsigned rank, bool im2col) {
  if (space_of_generic(warp, address) != SPACE_GLOBAL)
    warp_fault(warp, lane, "a tensor map must be a kernel's parameter, or in constant or global memory");
  Access read = {.size = TENSOR_MAP_BYTES, .alignment = MAP_ALIGNMENT};
  TensorMap map = read_encoded(warp, lane, access_lane(warp, &read, lane, address)).map;
  if (map.rank != rank || map.im2col != im2col)
    warp_fault(warp, lane, "the tensor map is for %u dimensions in %s mode", map.rank, map.im2col ? "im2col" : "tile");
  if (!is_well_formed(&map)) warp_fault(warp, lane, "the tensor map has a field that is out of range");
  if (map.interleave) warp_unresolved(warp, "an interleaved tensor map");
  if (map.swizzle && map.box[0] * mapped_element_bytes(&map) != (unsigned)CHUNK_BYTES << map.swizzle)
    warp_unresolved(warp, "a box whose rows are not as long as its swizzle's");
  return map;
}

typedef struct {
  const char *name;
  size_t offset, size;
  unsigned count; // 1 for a field that takes no ordinal
} Field;

#define SCALAR_FIELD(name, member) {name, offsetof(TensorMap, member), sizeof((TensorMap){0}.member), 1}
#define ARRAY_FIELD(name, member) \
  {name, offsetof(TensorMap, member), sizeof((TensorMap){0}.member[0]), COUNT_OF((TensorMap){0}.member)}

static const Field fields[] = {
    SCALAR_FIELD("global_address", address),
    SCALAR_FIELD("rank", rank),
    SCALAR_FIELD("elemtype", type),
    SCALAR_FIELD("interleave_layout", interleave),
    SCALAR_FIELD("swizzle_mode", swizzle),
    SCALAR_FIELD("fill_mode", fills_with_nan),
    ARRAY_FIELD("box_dim", box),
    ARRAY_FIELD("global_dim", sizes),
    ARRAY_FIELD("global_stride", strides),
    ARRAY_FIELD("element_stride", steps),
};

typedef struct {
  Space space;
  size_t offset, size;
} Replacement;

// The instruction numbers types and ranks differently from the driver.
static uint64_t field_value(Warp *warp, size_t offset, uint64_t operand) {
  enum { F32_FTZ = MAPPED_f32 + 1, BF16 = MAPPED_bf16 + 1 };
  if (offset == offsetof(TensorMap, rank)) return operand + 1;
  if (offset != offsetof(TensorMap, type)) return operand;
  if (operand == F32_FTZ || operand > BF16) warp_unresolved(warp, "a tensor map of the type %ju", (uintmax_t)operand);
  return operand - (operand > F32_FTZ);
}

static void run_replace(Warp *warp, const Instruction *instruction) {
  const Replacement *replacement = instruction->details;
  Access write = {replacement->space, TENSOR_MAP_BYTES, MAP_ALIGNMENT, .writes = true};
  FOR_LANES(lane, warp->active) {
    uint8_t *bytes = access_lane(warp, &write, lane, lane_address(warp, &instruction->operands[0], lane));
    uint64_t value = field_value(warp, replacement->offset, lane_value(warp, &instruction->operands[1], lane));
    if (replacement->size < sizeof(uint32_t) && (uint32_t)value >> 8 * replacement->size)
      warp_fault(warp, lane, "the value %u is out of range for this field of a tensor map", (uint32_t)value);
    memcpy(bytes + replacement->offset, &value, replacement->size);
  }
}

Handler *decode_tensor_map_replace(Decoder *decoder) {
  const Field *field = fields;
  while (!take_modifier(decoder, field->name))
    if (++field == fields + COUNT_OF(fields)) return NULL;
  require_modifier(decoder, "replace");
  require_modifier(decoder, "tile");
  require_modifier(decoder, "b1024");
  take_address(decoder);
  uint64_t ordinal = field->count > 1 ? take_integer(decoder) : 0;
  take_source(decoder, take_type(decoder, TYPES(PTX_B32) | TYPES(PTX_B64)));
  *(Replacement *)new_details(decoder, sizeof(Replacement)) =
      (Replacement){take_space(decoder), field->offset + ordinal * field->size, field->size};
  return ordinal < field->count ? run_replace : NULL;
}

static void run_map_copy(Warp *warp, const Instruction *instruction) {
  Access write = {SPACE_GLOBAL, TENSOR_MAP_BYTES, MAP_ALIGNMENT, .writes = true};
  Access read = {.space = SPACE_SHARED, .size = TENSOR_MAP_BYTES, .alignment = MAP_ALIGNMENT};
  synchronize_lanes(warp, warp->active);
  const uint8_t *from = access_lane(warp, &read, 0, lane_address(warp, &instruction->operands[1], 0));
  memcpy(access_lane(warp, &write, 0, lane_address(warp, &instruction->operands[0], 0)), from, TENSOR_MAP_BYTES);
}

Handler *decode_tensor_map_copy(Decoder *decoder) {
  static const char *const modifiers[] = {"cp_fenceproxy", "global", "shared::cta", "tensormap::generic",
                                          "release",       "sync",   "aligned",     "cta|cluster|gpu|sys"};
  for (size_t i = 0; i < COUNT_OF(modifiers); i++) require_choice(decoder, modifiers[i]);
  decoder->instruction->convergence = CONVERGENCE_WHOLE_WARP;
  take_address(decoder);
  take_address(decoder);
  return take_integer(decoder) == TENSOR_MAP_BYTES ? run_map_copy : NULL;
}
