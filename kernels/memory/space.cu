// Plain C++ in each address space: values of several sizes and alignments, variables with initialisers, and
// memcpy, memset and memmove.
#include "warpcheck.cuh"

#include "program.cuh"

template <typename Element, int count, int alignment> struct alignas(alignment) Value {
  Element data[count];
};

// `pick` is 0 or 1, from the input. Threads swap through shared memory, and index local memory at run time.
#define THROUGH_shared \
  __shared__ T slots[SLOT_THREADS]; \
  slots[t] = from[0]; \
  __syncthreads(); \
  *to = slots[t ^ pick]
#define THROUGH_local \
  T slots[2]; \
  slots[pick] = from[0]; \
  slots[1 - pick] = from[1]; \
  *to = slots[0]
#define THROUGH_generic \
  __shared__ T slots[SLOT_THREADS]; \
  slots[t] = from[0]; \
  T local = from[1]; \
  copy_value(to, pick ? &local : &slots[t])

template <typename T> NOT_INLINED void copy_value(T *to, const T *from) { *to = *from; }

#define SLOT_KERNEL(name, ...) \
  KERNEL(name, (Value<u8, SLOT_BYTES, 16> *d, const Value<u8, SLOT_BYTES, 16> *a, const u8 *picks), \
         const u32 t = threadIdx.x, pick = picks[t]; \
         (void)pick; \
         __VA_ARGS__)

#define ROUTE(space, type, count, alignment) \
  SLOT_KERNEL(space##_##type##x##count, typedef Value<type, count, alignment> T; \
              T *to = (T *)&d[t]; \
              const T *from = (const T *)&a[t]; \
              THROUGH_##space)

// The moves overlap, within the output.
#define BULK_copy(to, from, length) __builtin_memcpy(to, from, length)
#define BULK_set(to, from, length) __builtin_memset(to, *(from), length)
#define BULK_move_up(to, from, length) (void)(from), __builtin_memmove((to) + 8, to, length)
#define BULK_move_down(to, from, length) (void)(from), __builtin_memmove(to, (to) + 8, length)
#define BULK(function, name, length, offset) \
  SLOT_KERNEL(function##_##name##_bytes_at_##offset, \
              BULK_##function(d[t].data + offset, a[t].data + offset, length ? length : pick))
#include "memory/space.def"

struct Entry {
  u8 tag;
  u16 half;
  u64 whole;
};
struct __attribute__((packed)) PackedPointer {
  u8 tag;
  const u32 *pointer;
};

__constant__ u32 constant_table[4] = {2, 3, 5, 0xfffffff9};
__constant__ Entry constant_entries[2] = {{1, 0x8002, 3ULL << 32}, {0x84, 5, 6ULL << 32}};
__device__ u32 device_table[4] = {-11U, -13U, -17U};
__device__ const u32 *device_pointers[2] = {&device_table[2], &device_table[1]};
__device__ u32 device_scratch[PROGRAM_THREADS];
ONLY_FOR(packed_pointer)(__device__ PackedPointer packed_pointers[2] = {
                             {1, &device_table[1]}, {2, &device_table[0]}};) extern __shared__ u32 dynamic_words[];

NOT_INLINED inline u32 read_word(const u32 *pointer) { return *pointer; }

PROGRAM(constant_table, d[t] = constant_table[a[t] >> 30])
PROGRAM(constant_generic, d[t] = read_word(a[t] & 1 ? &constant_table[t % 4] : &a[t]))
PROGRAM(constant_structure, const Entry &entry = constant_entries[a[t] >> 31];
        d[t] = entry.tag + entry.half + (entry.whole >> 12))
PROGRAM(device_table, d[t] = device_table[a[t] >> 30])
PROGRAM(device_pointers, d[t] = *device_pointers[a[t] >> 31])
PROGRAM(packed_pointer, d[t] = *packed_pointers[a[t] >> 31].pointer + packed_pointers[a[t] >> 31].tag)
PROGRAM(device_variable, device_scratch[t] = a[t]; __syncthreads(); d[t] = device_scratch[t ^ 85])
PROGRAM(string_literal, d[t] = (a[t] & 1 ? "warp" : "lane")[t % 5])
PROGRAM(local_table, const u32 table[] = {1, 4, 9, 16, 25, 36, 49}; d[t] = table[a[t] % 7])
PROGRAM(dynamic_shared, dynamic_words[t] = a[t]; __syncthreads(); d[t] = dynamic_words[t ^ 85])

PROGRAM(static_and_dynamic_shared, {
  __shared__ u8 bytes[PROGRAM_THREADS + 1];
  bytes[t + 1] = a[t] >> 8;
  dynamic_words[t] = a[t];
  __syncthreads();
  d[t] = dynamic_words[t ^ 85] - bytes[(t ^ 34) + 1];
})

// A store through one pointer must be seen through another that may be the same.
PROGRAM(aliased_pointers, {
  __shared__ u32 words[PROGRAM_THREADS];
  u32 *either = a[t] & 1 ? &words[t] : &d[t];
  words[t] = t;
  d[t] = 5;
  *either = a[t];
  d[t] -= words[t];
})
