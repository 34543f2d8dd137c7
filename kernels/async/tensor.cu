// cp.async.bulk.tensor and its kin. Copy i moves the box at places[i] to or from tile i of the mailbox.
#include "async/mailbox.cuh"

#include "async/tensor.def"

struct __align__(64) TensorMap {
  uint4 chunks[8];
};

struct Place {
  s32 coordinates[5], offsets[3];
};

// Every copy has the operands %0 map, %1 tile, %2 mbarrier, %3 mask, %4 policy, then coordinates, then offsets.
#define AT(i, axis) "r"(places[i].coordinates[axis] - BIAS)
#define AT_1(i) AT(i, 0)
#define AT_2(i) AT_1(i), AT(i, 1)
#define AT_3(i) AT_2(i), AT(i, 2)
#define AT_4(i) AT_3(i), AT(i, 3)
#define AT_5(i) AT_4(i), AT(i, 4)
#define BOX_1 "[%0, {%5}]"
#define BOX_2 "[%0, {%5, %6}]"
#define BOX_3 "[%0, {%5, %6, %7}]"
#define BOX_4 "[%0, {%5, %6, %7, %8}]"
#define BOX_5 "[%0, {%5, %6, %7, %8, %9}]"

#define OFFSET(i, axis) "h"((u16)(places[i].offsets[axis] - BIAS))
#define OFFSETS_3(i) OFFSET(i, 0)
#define OFFSETS_4(i) OFFSETS_3(i), OFFSET(i, 1)
#define OFFSETS_5(i) OFFSETS_4(i), OFFSET(i, 2)
#define OFFSET_TEXT_3 ", {%8}"
#define OFFSET_TEXT_4 ", {%9, %10}"
#define OFFSET_TEXT_5 ", {%10, %11, %12}"
#define WHEN_implicit(im2col, tile) tile
#define WHEN_tile(im2col, tile) tile
#define WHEN_im2col(im2col, tile) im2col
#define OFFSET_TEXT(rank, mode) WHEN_##mode(OFFSET_TEXT_##rank, "")
#define OFFSETS(i, rank, mode) WHEN_##mode(OFFSETS_##rank(i), UNUSED)

#define TILE(i) (mailbox.chunks + (i) * (TILE_PITCH / sizeof(uint4)))

#define LOAD(i, hint, route, rank, mode) \
  asm volatile(TENSOR_LOAD_TEXT(route, rank, mode) HINT_##hint " [%1], " BOX_##rank ", [%2]" OFFSET_TEXT(rank, mode) \
                   IF_##route(", %3") IF_##hint(", %4") ";" ::"l"(map), \
               RECEIVER_##route(TILE(i)), RECEIVER_##route(&mailbox.barrier), MASK_##route, POLICY_##hint, \
               AT_##rank(i), OFFSETS(i, rank, mode) : "memory");
#define PREFETCH(i, hint, rank, mode) \
  asm volatile("cp.async.bulk.prefetch.tensor." #rank "d.L2.global" LOAD_MODE_##mode HINT_##hint " " BOX_##rank \
                   OFFSET_TEXT(rank, mode) IF_##hint(", %4") ";" ::"l"(map), UNUSED, UNUSED, UNUSED, POLICY_##hint, \
               AT_##rank(i), OFFSETS(i, rank, mode));
#define LOAD_BOTH(route, rank, mode) \
  if (open_mailbox(tiles, delivery)) { \
    BEFORE_##route(rank, mode) LOAD(0, plain, route, rank, mode) LOAD(1, hinted, route, rank, mode) \
  } \
  close_mailbox(tiles, delivery)
#define BEFORE_cta(rank, mode)
#define BEFORE_own(rank, mode)
#define BEFORE_cluster(rank, mode) PREFETCH(0, plain, rank, mode) PREFETCH(1, hinted, rank, mode)
#define BEFORE_multicast(rank, mode)

#define COPY_PARAMETERS const Place *places, uint4 *tiles, const Delivery *delivery
#define LOAD_KERNEL(route, rank, mode) \
  KERNEL(load_##route##_##rank##d_##mode, (const void *, const TensorMap *map, COPY_PARAMETERS), \
         LOAD_BOTH(route, rank, mode))
TENSOR_LOADS(LOAD_KERNEL)

KERNEL(load_by_parameter, (const void *, const __grid_constant__ TensorMap parameter, COPY_PARAMETERS),
       const TensorMap *map = &parameter;
       LOAD_BOTH(cluster, 2, tile))

#define STORE(i, hint, text, rank) \
  asm volatile(text HINT_##hint " " BOX_##rank ", [%1]" IF_##hint(", %4") ";" ::"l"(map), ADDRESS_shared(TILE(i)), \
               UNUSED, UNUSED, POLICY_##hint, AT_##rank(i) : "memory");
#define STORING_KERNEL(name, ...) \
  KERNEL(name, (void *, const TensorMap *map, COPY_PARAMETERS), fill_mailbox(tiles, delivery); \
         if (threadIdx.x == 0) { __VA_ARGS__ wait_for_bulk_stores(); })

#define STORE_KERNEL(name, rank, mode) \
  STORING_KERNEL(name##_##rank##d_##mode, STORE(0, plain, TENSOR_STORE_TEXT(rank, mode), rank) \
                     STORE(1, hinted, TENSOR_STORE_TEXT(rank, mode), rank))
TENSOR_STORES(STORE_KERNEL)

#define REDUCE(i, operation, hint, rank, mode) STORE(i, hint, TENSOR_REDUCE_TEXT(#operation, rank, mode), rank)
#define REDUCTION_KERNEL(hint, rank, mode) \
  STORING_KERNEL(reduce_##hint##_##rank##d_##mode, EACH_REDUCTION(REDUCE, hint, rank, mode))
TENSOR_REDUCTIONS(REDUCTION_KERNEL)

#define TYPED_KERNEL(operation, ...) STORING_KERNEL(reduce_##operation##_types, REDUCE(0, operation, plain, 2, tile))
TYPED_REDUCTIONS(TYPED_KERNEL)

// The map becomes one for two dimensions of bf16, not interleaved, with the 64-byte swizzle and NaN for a fill.
struct Fields {
  u32 sizes[2], box[2], step, stride;
};

#define REPLACE(space, object, field, type, ordinal, value) \
  asm volatile("tensormap.replace.tile." field SPACE_##space ".b1024." type " [%0], " ordinal \
                                                             "%1;" ::ADDRESS_##space(object), \
               value : "memory")
#define REPLACE_ALL(space, object) \
  REPLACE(space, object, "global_address", "b64", "", ADDRESS_global(tensor)); \
  REPLACE(space, object, "rank", "b32", "", "r"(1)); \
  REPLACE(space, object, "elemtype", "b32", "", "n"(10)); \
  REPLACE(space, object, "interleave_layout", "b32", "", "n"(0)); \
  REPLACE(space, object, "swizzle_mode", "b32", "", "n"(2)); \
  REPLACE(space, object, "fill_mode", "b32", "", "n"(1)); \
  REPLACE(space, object, "global_dim", "b32", "0, ", "r"(fields.sizes[0] - BIAS)); \
  REPLACE(space, object, "global_dim", "b32", "1, ", "r"(fields.sizes[1] - BIAS)); \
  REPLACE(space, object, "box_dim", "b32", "0, ", "r"(fields.box[0] - BIAS)); \
  REPLACE(space, object, "box_dim", "b32", "1, ", "r"(fields.box[1] - BIAS)); \
  REPLACE(space, object, "element_stride", "b32", "1, ", "r"(fields.step - BIAS)); \
  REPLACE(space, object, "global_stride", "b64", "0, ", "l"((u64)(fields.stride - BIAS)))

#define EDIT_IN_PLACE(space, scope) \
  if (threadIdx.x == 0) { \
    REPLACE_ALL(space, map); \
    asm volatile("fence.proxy.tensormap::generic.release." #scope ";" ::: "memory"); \
  }
#define EDIT_generic EDIT_IN_PLACE
#define EDIT_global EDIT_IN_PLACE
#define EDIT_cta(space, scope) \
  __shared__ __align__(128) TensorMap draft; \
  stage(draft.chunks, map->chunks, sizeof(TensorMap) / sizeof(uint4)); \
  if (threadIdx.x == 0) { \
    REPLACE_ALL(space, &draft); \
  } \
  __syncwarp(); \
  if (threadIdx.x < WAVE_SIZE) \
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release." #scope \
                 ".sync.aligned [%0], [%1], 128;" ::ADDRESS_global(map), ADDRESS_shared(&draft) : "memory");

#define REPLACEMENT_KERNEL(space, scope) \
  KERNEL(replace_##space##_##scope, \
         (const void *, const void *tensor, TensorMap *map, COPY_PARAMETERS, Fields fields), \
         EDIT_##space(space, scope) __syncthreads(); \
         asm volatile("fence.proxy.tensormap::generic.acquire." #scope " [%0], 128;" ::"l"(map) : "memory"); \
         LOAD_BOTH(own, 2, tile))
MAP_REPLACEMENTS(REPLACEMENT_KERNEL)
