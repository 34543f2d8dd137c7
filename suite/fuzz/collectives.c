// Operations across a wave: shuffles, votes, reductions and matrix products. The first operand of each, `a`, is the
// mask of the lanes that take part. A matrix product needs them all.
#include "suite/fuzz/operation.h"

#include "suite/reference/matrix.h"

enum { MASK, FIRST, SECOND, THIRD };
enum { BY_INDEX, BY_XOR, UP, DOWN };
enum { SUM_OF, LEAST_OF, GREATEST_OF, AND_OF, OR_OF, XOR_OF };

static bool takes_part(const Wave *wave, unsigned lane, unsigned other) {
  return wave->operands[MASK][lane] >> other & 1;
}

#define SHUFFLE_OPTION(direction, width) ((width) * 4 + (direction))

static uint64_t shuffle(const Operation *operation, Wave *wave, unsigned lane) {
  unsigned width = operation->option / 4 ? operation->option / 4 : wave->size, own = lane % width;
  unsigned step = wave->operands[SECOND][lane] % width;
  const unsigned sources[] = {[BY_INDEX] = step, [BY_XOR] = own ^ step, [UP] = own - step, [DOWN] = own + step};
  unsigned source = sources[operation->option % 4] < width ? lane - own + sources[operation->option % 4] : lane;
  wave->undefined |= !takes_part(wave, lane, source);
  return wave->operands[FIRST][source];
}

static uint64_t lanes_holding(const Wave *wave, unsigned lane, uint64_t value) {
  uint64_t lanes = 0;
  for (unsigned other = 0; other < wave->size; other++)
    lanes |= (uint64_t)(takes_part(wave, lane, other) && wave->operands[FIRST][other] == value) << other;
  return lanes;
}

#define UNUSED __attribute__((unused))
static uint64_t ballot(UNUSED const Operation *operation, Wave *wave, unsigned lane) {
  return lanes_holding(wave, lane, true);
}
static uint64_t any(UNUSED const Operation *operation, Wave *wave, unsigned lane) {
  return lanes_holding(wave, lane, true) != 0;
}
static uint64_t all(UNUSED const Operation *operation, Wave *wave, unsigned lane) {
  return lanes_holding(wave, lane, false) == 0;
}
static uint64_t match(UNUSED const Operation *operation, Wave *wave, unsigned lane) {
  return lanes_holding(wave, lane, wave->operands[FIRST][lane]);
}

static uint64_t reduce(const Operation *operation, Wave *wave, unsigned lane) {
  int64_t total = integer_value(operation->result, wave->operands[FIRST][lane]);
  for (unsigned other = 0; other < wave->size; other++) {
    if (other == lane || !takes_part(wave, lane, other)) continue;
    int64_t value = integer_value(operation->result, wave->operands[FIRST][other]);
    const int64_t combined[] = {[SUM_OF] = total + value,
                                [LEAST_OF] = value < total ? value : total,
                                [GREATEST_OF] = value > total ? value : total,
                                [AND_OF] = total & value,
                                [OR_OF] = total | value,
                                [XOR_OF] = total ^ value};
    total = combined[operation->option];
  }
  return total;
}

static void require_all_lanes(Wave *wave, unsigned lane) {
  wave->undefined |= count_ones(wave->operands[MASK][lane]) != (int)wave->size;
}

// In the m8n8 shapes, lanes 4i to 4i+3 hold row i of A and column i of B, and each of them two elements of row i of D.
static uint64_t mma(const Operation *operation, Wave *wave, unsigned lane) {
  require_all_lanes(wave, lane);
  Type element = operation->option;
  unsigned per_lane = 32 / type_info[element].bits;
  uint64_t d[2];
  for (unsigned i = 0; i < 2; i++) {
    double row[32], column[32];
    for (unsigned k = 0; k < 4 * per_lane; k++) {
      row[k] = (double)word_part(element, wave->operands[FIRST][lane / 4 * 4 + k / per_lane], k % per_lane);
      column[k] =
          (double)word_part(element, wave->operands[SECOND][(lane % 4 * 2 + i) * 4 + k / per_lane], k % per_lane);
    }
    double c = i ? 0 : number_value(TYPE_s32, wave->operands[THIRD][lane]);
    d[i] = integer_dot_product(TYPE_s32, COMBINE_multiply, false, row, column, 4 * per_lane, c);
  }
  return d[0] ^ d[1];
}

// WMMA's layouts are opaque, so A and B are each filled with one value, and a lane's part of C with one of its own.
static uint64_t wmma(const Operation *operation, Wave *wave, unsigned lane) {
  require_all_lanes(wave, lane);
  double factors[3];
  for (unsigned i = 0; i < 3; i++) factors[i] = number_value(operation->operands[1 + i], wave->operands[1 + i][lane]);
  double d = 16 * factors[0] * factors[1] + factors[2];
  return number_bits(operation->result, d);
}

typedef struct {
  const char *features;
  Operation operation;
} Collective;

#define ROW(needs, name_, R, across_, option_, uniform, preamble_, body_, ...) \
  {needs, {.name = "fuzz/" name_, .function = name_, .body = body_, .preamble = preamble_, .result = TYPE_##R, \
           .arity = 1 + COUNT_OF(((Type[]){__VA_ARGS__})), .operands = {TYPE_u64, __VA_ARGS__}, .across = across_, \
           .option = option_, .uniform_operands = uniform}}

#define SHUFFLE(name, direction, T, width, uniform) \
  ROW("cuda", #name "_" #width "_" #T, T, shuffle, SHUFFLE_OPTION(direction, width), uniform, NULL, \
      "return __" #name "_sync(a, b, c % " #width ", " #width ");", TYPE_##T, TYPE_u32)
#define SHUFFLES(T, width) \
  SHUFFLE(shfl, BY_INDEX, T, width, 0), SHUFFLE(shfl_xor, BY_XOR, T, width, 1 << SECOND), \
  SHUFFLE(shfl_up, UP, T, width, 1 << SECOND), SHUFFLE(shfl_down, DOWN, T, width, 1 << SECOND)
#define VOTE(name, R, T, function) \
  ROW("cuda", #name "_" #T, R, function, 0, 0, NULL, "return __" #name "_sync(a, b);", TYPE_##T)
#define REDUCTION(name, T, option) \
  ROW("redux", "reduce_" #name "_" #T, T, reduce, option, 0, NULL, "return __reduce_" #name "_sync(a, b);", TYPE_##T)
#define MMA(T, k) \
  ROW("mma-turing", "mma_" #T, u32, mma, TYPE_##T, 0, NULL, \
      "u32 d0, d1; asm volatile(\"mma.sync.aligned.m8n8k" #k ".row.col.s32." #T "." #T ".s32 {%0, %1}, {%2}, {%3}, {%4, %5};\" " \
      ": \"=r\"(d0), \"=r\"(d1) : \"r\"(b), \"r\"(c), \"r\"(e), \"r\"(0)); return d0 ^ d1;", TYPE_u32, TYPE_u32, TYPE_u32)
// The sum goes through an integer, since tensor cores do not agree on the sign of a zero.
#define WMMA(needs, name, Factor, Sum, T, element) \
  ROW(needs, "wmma_" #name, s32, wmma, 0, 1 << FIRST | 1 << SECOND, "#include <mma.h>\n", \
      "using namespace nvcuda::wmma; fragment<matrix_a, 16, 16, 16, " #Factor ", row_major> x; " \
      "fragment<matrix_b, 16, 16, 16, " #Factor ", col_major> y; fragment<accumulator, 16, 16, 16, " #Sum "> z; " \
      "fill_fragment(x, (" #Factor ")(" #Sum ")b); fill_fragment(y, (" #Factor ")(" #Sum ")c); " \
      "for (int i = 0; i < z.num_elements; i++) z.x[i] = e; mma_sync(z, x, y, z); return z.x[" #element "];", \
      TYPE_##T, TYPE_##T, TYPE_s16)
#define AMD(name, R, function, option, body, ...) ROW("amd", name, R, function, option, 0, NULL, body, __VA_ARGS__)
#define AMD_BALLOT "(WAVE_SIZE == 64 ? __builtin_amdgcn_ballot_w64(b) : __builtin_amdgcn_ballot_w32(b))"

static const Collective collectives[] = {
    VOTE(ballot, u32, b1, ballot),
    VOTE(any, b1, b1, any),
    VOTE(all, b1, b1, all),
    VOTE(match_any, u32, u32, match),
    VOTE(match_any, u32, u64, match),
    SHUFFLES(s32, 32),
    SHUFFLES(u64, 8),
    REDUCTION(add, u32, SUM_OF),
    REDUCTION(min, s32, LEAST_OF),
    REDUCTION(min, u32, LEAST_OF),
    REDUCTION(max, s32, GREATEST_OF),
    REDUCTION(max, u32, GREATEST_OF),
    REDUCTION(and, u32, AND_OF),
    REDUCTION(or, u32, OR_OF),
    REDUCTION(xor, u32, XOR_OF),
    MMA(s8, 16),
    MMA(u8, 16),
    MMA(s4, 32),
    MMA(u4, 32),
    WMMA("wmma-f16", f16, half, f32, s8, 0),
    WMMA("wmma-int8", s8, s8, s32, s8, 3),
    WMMA("wmma-int8", u8, u8, s32, u8, 6),
    AMD("ballot", u64, ballot, 0, "return " AMD_BALLOT ";", TYPE_b1),
    AMD("any", b1, any, 0, "return " AMD_BALLOT " != 0;", TYPE_b1),
    AMD("permute", u32, shuffle, BY_INDEX, "return __builtin_amdgcn_ds_bpermute(c % WAVE_SIZE * 4, b);", TYPE_u32,
        TYPE_u32),
};

const OperationGroup *collective_group(void) {
  static OperationGroup group;
  for (size_t i = group.operations.count; i < COUNT_OF(collectives); i++) {
    Operation operation = collectives[i].operation;
    operation.features = feature_bits(collectives[i].features);
    for (unsigned j = 0; j < operation.arity; j++) operation.kinds[j] = plain_kind(operation.operands[j]);
    PUSH(group.operations, operation);
  }
  return &group;
}
