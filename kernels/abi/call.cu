// Calls and the ABI. A value is built from one 64-bit word for each of its fields, passed in some way, and taken
// apart again, so padding is never looked at. The programs at the end try the forms that a call can take.
#include "warpcheck.cuh"

#include "abi/call.def"
#include "program.cuh"

// A field lies at the start of its word. A signed one is extended to all of it, so that its sign shows.
template <typename T> __device__ inline void put(T field, u64 *word) { *(T *)word = field; }
template <> __device__ inline void put(s8 field, u64 *word) { *word = field; }
template <> __device__ inline void put(s16 field, u64 *word) { *word = field; }
template <> __device__ inline void put(s32 field, u64 *word) { *word = field; }

// Each field has a row of words in the buffers, with a word for each thread.
#define BITS(type, path, width) FIELD(type, path)

#define FIELD(type, path) \
  value path = *(const type *)words; \
  words += ABI_THREADS;
#define SHAPE(name, type, fields) \
  typedef UNWRAP type Shape_##name; \
  __device__ inline void build(Shape_##name &value, const u64 *words) { fields }
#include "abi/shapes.def"
#undef SHAPE
#undef FIELD

#define FIELD(type, path) \
  put<type>(value path, words); \
  words += ABI_THREADS;
#define SHAPE(name, type, fields) \
  __device__ inline void take_apart(const Shape_##name &value, u64 *words) { fields }
#include "abi/shapes.def"
#undef SHAPE

template <typename T> NOT_INLINED void receive(T value, u64 *words) { take_apart(value, words); }

template <typename T> NOT_INLINED T produce(const u64 *words) {
  T value;
  build(value, words);
  return value;
}

template <typename T> NOT_INLINED T first_of(T first, T) { return first; }
template <typename T> NOT_INLINED T last_of(T, T last) { return last; }

#define WAY_argument(name, T) \
  KERNEL(name, (u64 *d, const u64 *a), T value; build(value, a + threadIdx.x); receive(value, d + threadIdx.x))
#define WAY_result(name, T) KERNEL(name, (u64 *d, const u64 *a), take_apart(produce<T>(a + threadIdx.x), d + threadIdx.x))
// Threads whose choice is 1 get their neighbour's value.
#define WAY_indirect(name, T) \
  KERNEL(name, (u64 *d, const u64 *a, const u8 *choices), { \
    const u32 t = threadIdx.x; \
    T mine, neighbours; \
    build(mine, a + t); \
    build(neighbours, a + (t ^ 1)); \
    T (*choose)(T, T) = choices[t] ? last_of<T> : first_of<T>; \
    take_apart(choose(mine, neighbours), d + t); \
  })
#define WAY_parameter(name, T) KERNEL(name, (u64 *d, s8 offset, T value), take_apart(value, d + ABI_THREADS / 2 + offset))

#define WAY(name, way) WAY_##way(name##_##way, Shape_##name)
#define SHAPE(name, type, fields) WAYS(name)
#include "abi/shapes.def"

NOT_INLINED inline u32 fold(u32 x) { return x < 1 << 17 ? x * x : fold(x >> 5) * 3 - fold(x >> 10); }
PROGRAM(recursion, d[t] = fold(a[t]))

NOT_INLINED inline u32 at_odd_depth(u32 n, u32 x);
NOT_INLINED inline u32 at_even_depth(u32 n, u32 x) { return n ? at_odd_depth(n - 1, x) * 3 : x; }
NOT_INLINED inline u32 at_odd_depth(u32 n, u32 x) { return n ? at_even_depth(n - 1, x) + 7 : x; }
PROGRAM(mutual_recursion, d[t] = at_even_depth(t % 6, a[t]))

// Each level adds to its caller's local variable.
NOT_INLINED inline void add_levels(u32 *total, u32 levels, u32 x) {
  u32 below = x;
  if (levels) add_levels(&below, levels - 1, x);
  *total += 2 * below;
}
PROGRAM(recursion_with_locals, u32 total = t; add_levels(&total, t % 4, a[t]); d[t] = total)

template <typename Bits, typename Float> __device__ inline Bits bits_of(Float value) {
  Bits bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

NOT_INLINED inline u32 weigh(s8 a, u64 b, u16 c, f32 e, s16 f, f64 g, u8 h, s64 i, bool j, u32 k) {
  return a + 3 * (u32)(b >> 32) + 5 * c + bits_of<u32>(e) + 7 * f + (u32)(bits_of<u64>(g) >> 32) + 11 * h +
         (u32)(i >> 40) + (j ? k : 1);
}
PROGRAM(many_arguments, const u32 x = a[t];
        d[t] = weigh(x, (u64)x << 32, x, 1.5f, x >> 16, -2.0, x >> 8, (s64)((u64)x << 32), x & 1, t))

NOT_INLINED inline unsigned __int128 swap_halves(unsigned __int128 x) { return x << 64 | x >> 64; }
PROGRAM(int128, unsigned __int128 x = swap_halves((unsigned __int128)a[t] << 96 | a[t ^ 1]);
        d[t] = (u32)(x >> 32) - (u32)(x >> 64))

struct Empty {};
NOT_INLINED inline u32 after_empty(Empty, u32 x, Empty, u32 y) { return x - y; }
PROGRAM(empty_struct, d[t] = after_empty(Empty(), a[t], Empty(), t))

// A callee's changes to its own copy must not reach the caller's.
struct Words {
  u32 at[4];
};
NOT_INLINED inline u32 spoil(Words copy, u32 i) {
  copy.at[i % 4] = 0;
  return copy.at[0] + copy.at[1] + copy.at[2] + copy.at[3];
}
PROGRAM(modified_argument, Words words = {{a[t], ~t, -t, t << 20}}; u32 rest = spoil(words, t);
        d[t] = rest + 16 * words.at[t % 4])

// A type with a copy constructor is passed by address.
struct Counted {
  u32 value;
  __device__ explicit Counted(u32 value) : value(value) {}
  __device__ Counted(const Counted &other) : value(other.value + 1) {}
};
NOT_INLINED inline u32 value_of(Counted counted) { return counted.value; }
PROGRAM(copy_constructor, Counted counted(a[t]); d[t] = value_of(counted) * counted.value)

NOT_INLINED inline u32 tripled(u32 x) { return 3 * x; }
NOT_INLINED inline u32 inverted(u32 x) { return ~x; }
NOT_INLINED inline u32 halved(u32 x) { return x / 2; }
ONLY_FOR(function_table)(__device__ u32 (*function_table[])(u32) = {tripled, inverted, halved};)
    PROGRAM(function_table, d[t] = function_table[t % 3](a[t]))

        struct Base {
  u32 base;
  __device__ virtual u32 apply(u32 x) const { return base + x; }
};
struct Other {
  u32 other;
  __device__ virtual u32 combine(u32 x) const { return other ^ x; }
};
struct Derived : Base, Other {
  __device__ u32 apply(u32 x) const override { return base * x; }
  __device__ u32 combine(u32 x) const override { return base - x; } // reached through a thunk
};
NOT_INLINED inline u32 call_apply(const Base &object, u32 x) { return object.apply(x); }
NOT_INLINED inline u32 call_combine(const Other &object, u32 x) { return object.combine(x); }

PROGRAM(virtual_calls, {
  Base base;
  Other other;
  Derived derived;
  base.base = derived.base = ~t;
  other.other = -t;
  d[t] = call_apply(a[t] & 1 ? derived : base, call_combine(a[t] & 2 ? derived : other, a[t]));
})

struct Pair {
  u32 first, second;
  NOT_INLINED u32 sum() const { return first + second; }
  NOT_INLINED u32 difference() const { return first - second; }
};
PROGRAM(member_pointer, const Pair pair = {a[t], t}; d[t] = (pair.*(a[t] & 1 ? &Pair::sum : &Pair::difference))())

template <typename Function> NOT_INLINED u32 twice(Function function, u32 x) { return function(function(x)); }
PROGRAM(lambda, u8 step = t; u32 factor = a[t]; d[t] = twice([=](u32 x) { return x * factor + step; }, 3))

PROGRAM(dense_switch, {
  const u32 x = a[t];
  switch (t % 8) {
  case 0:
    d[t] = tripled(x);
    break;
  case 1:
    d[t] = x + 5;
    break;
  case 2:
    d[t] = halved(x);
    break;
  case 3:
    d[t] = x ^ t;
    break;
  case 4:
    d[t] = inverted(x);
    break;
  case 6:
    d[t] = x << 3;
    break;
  default:
    d[t] = t;
  }
})

// Indexing a kernel parameter at run time needs its address, and writing to it needs a copy for each thread.
KERNEL(parameter_indexed, (u32 * d, Words words), d[threadIdx.x] = words.at[threadIdx.x % 4])
KERNEL(parameter_modified, (u32 * d, Words words), const u32 t = threadIdx.x; words.at[t % 4] += t;
       d[t] = words.at[t / 4 % 4])
NOT_INLINED inline u32 word_at(const Words &words, u32 i) { return words.at[i]; }
KERNEL(parameter_by_reference, (u32 * d, Words words), d[threadIdx.x] = word_at(words, threadIdx.x % 4))
