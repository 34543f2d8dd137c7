// Tensor copies. Trial 0 stays inside the tensor, trial 1 takes steps and crosses its bounds, and trial 2 swizzles
// and fills with NaN as well. The kernel takes (tensor, map, places, tiles, delivery).
#include "kernels/async/tensor.def"
#include "suite/cases/async/tensor_layout.h"
#include "suite/cases/async/trials.h"

#include <math.h>

enum { TRIAL_INSIDE, TRIAL_AT_EDGES, TRIAL_SWIZZLED, TENSOR_TRIALS };

typedef struct {
  Route route;
  unsigned rank;
  bool im2col;
  unsigned copies;
  const AtomicOperation *operations; // of each store
  const Type *types;                 // one for each trial, or NULL for any
  Role map_role;
} TensorCopies;

static Type choose_type(Trial *trial, const TensorCopies *copies) {
  if (copies->types) return copies->types[trial->index];
  return mapped_types[random_between(&trial->random, trial->index == TRIAL_SWIZZLED ? MAPPED_f16 : 0, MAPPED_bf16)];
}

static LayoutRequest request_layout(Trial *trial, const TensorCopies *copies) {
  LayoutRequest request = {copies->rank,
                           copies->copies,
                           copies->im2col,
                           copies->route == VIA_global,
                           choose_type(trial, copies),
                           .at_edges = trial->index != TRIAL_INSIDE};
  if (trial->index == TRIAL_SWIZZLED && copies->rank > 1)
    request.swizzle = random_between(&trial->random, SWIZZLE_32B, SWIZZLE_128B);
  return request;
}

static Buffer *add_tensor(Trial *trial, const LayoutRequest *request, const TensorLayout *layout) {
  Buffer *tensor = add_buffer(trial, "tensor", request->stores ? ROLE_OUTPUT : ROLE_INPUT, request->type,
                              layout->tensor_bytes / storage_bytes(request->type, 1));
  fill_operands(trial, tensor);
  return tensor;
}

static void add_places(Trial *trial, const TensorLayout *layout, size_t count) {
  enum { FIELDS = MAX_TENSOR_RANK + MAX_SPATIAL_RANK };
  Buffer *places = add_buffer(trial, "places", ROLE_INPUT, TYPE_s32, count * FIELDS);
  for (size_t i = 0; i < places->count; i++) {
    const BoxPlace *place = &layout->places[i / FIELDS];
    size_t field = i % FIELDS;
    int32_t value = field < MAX_TENSOR_RANK ? place->coordinates[field] : place->offsets[field - MAX_TENSOR_RANK];
    set_bits(places, i, value + BIAS);
  }
}

static void add_copies(Trial *trial, const TensorCopies *copies, const TensorLayout *layout, Buffer *tensor) {
  const TensorMap *map = &layout->map;
  bool stores = copies->route == VIA_global;
  size_t blocks = launch_route(trial, copies->route), size = storage_bytes(tensor->type, 1);
  size_t share = copies->copies * TILE_PITCH / size, count = tile_elements(map);
  add_places(trial, layout, copies->copies);
  Buffer *tiles = add_buffer(trial, "tiles", stores ? ROLE_INPUT : ROLE_OUTPUT, tensor->type, blocks * share);
  add_delivery(trial, copies->route, share * size, copies->copies * count * size);
  if (stores) fill_operands(trial, tiles);

  uint64_t fill = map->fills_with_nan ? number_bits(tensor->type, NAN) : 0;
  for (size_t i = 0; i < copies->copies * count; i++) {
    size_t copy = i / count, in_tile = swizzle_offset(map->swizzle, copy * TILE_PITCH + i % count * size) / size;
    size_t in_tensor = tensor_element(map, size, &layout->places[copy], i % count);
    bool inside = in_tensor != OUTSIDE_TENSOR;
    uint64_t old = inside ? get_bits(tensor, in_tensor) : fill;
    if (stores && inside)
      expect_bits(tensor, in_tensor,
                  atomic_result(copies->operations[copy], tensor->type, old, get_bits(tiles, in_tile), 0));
    for (size_t block = 0; !stores && block < blocks; block++)
      if (receives(copies->route, block)) expect_bits(tiles, block * share + in_tile, old);
  }
}

static void prepare_copies(Trial *trial, const void *parameters) {
  const TensorCopies *copies = parameters;
  LayoutRequest request = request_layout(trial, copies);
  TensorLayout layout = draw_tensor_layout(&trial->random, &request);
  layout.map.fills_with_nan = trial->index == TRIAL_SWIZZLED && !request.stores;
  Buffer *tensor = add_tensor(trial, &request, &layout);
  add_tensor_map(trial, copies->map_role, tensor, &layout.map);
  add_copies(trial, copies, &layout, tensor);
}

// The kernel gets a map that differs in every field from the one that it is to make.
static void prepare_replacement(Trial *trial, const void *unused) {
  (void)unused;
  LayoutRequest request = {.rank = 2, .copies = 2, .type = TYPE_bf16, .swizzle = SWIZZLE_64B, .at_edges = true};
  TensorLayout layout = draw_tensor_layout(&trial->random, &request);
  const TensorMap *map = &layout.map;
  layout.map.fills_with_nan = true;
  const Buffer *decoy = add_buffer(trial, "decoy", ROLE_INPUT, TYPE_u8, 1024);
  Buffer *tensor = add_tensor(trial, &request, &layout);
  add_tensor_map(trial, ROLE_INPUT, decoy,
                 &(TensorMap){.rank = 3,
                              .sizes = {16, 1, 1},
                              .strides = {256, 256},
                              .box = {16, 1, 1},
                              .steps = {1, 1, 1},
                              .interleave = 1});
  add_copies(trial, &(TensorCopies){.route = VIA_cta, .copies = request.copies}, &layout, tensor);

  const uint64_t values[] = {map->sizes[0], map->sizes[1], map->box[0], map->box[1], map->steps[1], map->strides[0]};
  Buffer *fields = add_buffer(trial, "fields", ROLE_VALUE, TYPE_u32, COUNT_OF(values));
  for (size_t i = 0; i < COUNT_OF(values); i++) set_bits(fields, i, values[i] + BIAS);
}

#define OPERATION_OF(i, operation, ...) ATOMIC_##operation,
static const AtomicOperation each_reduction[] = {EACH_REDUCTION(OPERATION_OF, )},
                             two_stores[] = {ATOMIC_exch, ATOMIC_exch};
static const Type only_u32[TENSOR_TRIALS] = {TYPE_u32, TYPE_u32, TYPE_u32};

#define IS_im2col true
#define IS_tile false
#define IS_implicit false
#define COPIES(...) NULL, prepare_copies, &(const TensorCopies){__VA_ARGS__}

#define LOAD_CASE(route, rank, mode) \
  {"load_" #route "_" #rank "d_" #mode, ROUTE_FEATURE_##route, TENSOR_LOAD_TEXT(route, rank, mode), \
   COPIES(VIA_##route, rank, IS_##mode, .copies = 2), TENSOR_TRIALS},
#define STORE_CASE(name, rank, mode) \
  {#name "_" #rank "d_" #mode, NULL, TENSOR_STORE_TEXT(rank, mode), \
   COPIES(VIA_global, rank, IS_##mode, 2, .operations = two_stores), TENSOR_TRIALS},
#define REDUCTION_CASE(hint, rank, mode) \
  {"reduce_" #hint "_" #rank "d_" #mode, NULL, TENSOR_REDUCE_TEXT("add", rank, mode) HINT_##hint, \
   COPIES(VIA_global, rank, IS_##mode, COUNT_OF(each_reduction), each_reduction, .types = only_u32), TENSOR_TRIALS},
#define TYPED_CASE(operation, ...) \
  {"reduce_" #operation "_types", NULL, TENSOR_REDUCE_TEXT(#operation, 2, tile), \
   COPIES(VIA_global, 2, false, 1, (const AtomicOperation[]){ATOMIC_##operation}, \
          .types = (const Type[]){__VA_ARGS__}), \
   COUNT_OF(((const Type[]){__VA_ARGS__}))},
#define REPLACEMENT_CASE(space, scope) \
  {"replace_" #space "_" #scope, \
   "tensor-map-replace", \
   "tensormap.replace" SPACE_##space, \
   NULL, \
   prepare_replacement, \
   NULL, \
   TENSOR_TRIALS},

static const Case cases[] = {{"load_by_parameter", "tensor-map-parameter", TENSOR_LOAD_TEXT(cluster, 2, tile),
                              COPIES(VIA_cluster, 2, false, 2, .map_role = ROLE_VALUE), TENSOR_TRIALS},
                             TENSOR_LOADS(LOAD_CASE) TENSOR_STORES(STORE_CASE) TENSOR_REDUCTIONS(REDUCTION_CASE)
                                 TYPED_REDUCTIONS(TYPED_CASE) MAP_REPLACEMENTS(REPLACEMENT_CASE)};
DEFINE_CASES(async, tensor, "cuda bulk-copy", cases);
