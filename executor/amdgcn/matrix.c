// MFMA and its sparse form: D = A·B + C in one or more independent square blocks, by all 64 lanes whatever EXEC says.
// The lane layouts are those of AMD's matrix instruction calculator. AMD does not say how sums are rounded, so each
// is a chain of fused multiply-adds in the order of k.
#include "executor/amdgcn/alu/alu.h"
#include "executor/amdgcn/hazards.h"

#include <stdlib.h>

enum { MAX_FRAGMENT_WORDS = 32, MAX_DEPTH = 64, MAX_FACTORS = 16 * LANES };
enum { DESTINATION, FACTOR_A, FACTOR_B, ADDEND, SPARSE_INDEX = ADDEND };

// The 8-bit types of gfx942 have no infinity, their NaN in the place of -0, and an exponent bias that is 1 greater.
static const SoftFormat unsigned_zero_e4m3 = {4, 3, 0, SOFT_ALL_FINITE},
                        unsigned_zero_e5m2 = {5, 2, 0, SOFT_ALL_FINITE};

typedef struct {
  const char *name;
  unsigned bits;
  const SoftFormat *format; // NULL for signed integers
} Element;

static const Element elements[] = {
    {"f64", 64, &soft_f64},          {"f32", 32, &soft_f32},   {"xf32", 32, &soft_tf32},
    {"f16", 16, &soft_f16},          {"bf16", 16, &soft_bf16}, {"fp8", 8, &unsigned_zero_e4m3},
    {"bf8", 8, &unsigned_zero_e5m2}, {"i32", 32, NULL},        {"i8", 8, NULL},
};

typedef struct {
  const Element *a, *b, *sum;
  unsigned side, depth, blocks;
  bool sparse;
  unsigned broadcast_size, broadcast_block, lane_pattern; // cbsz, abid and blgp
  unsigned negated;                                       // a bit for each of A, B and C
  bool flushes;                                           // its inputs and its sums, whatever the mode
} Product;

typedef struct {
  uint32_t words[LANES][MAX_FRAGMENT_WORDS];
} Fragments;

static void read_fragments(Wave *wave, const Operand *operand, unsigned element_bits, Fragments *fragments) {
  gcn_check_ready(wave, operand, "read");
  for (unsigned lane = 0; lane < LANES; lane++) {
    if (operand->kind == OPERAND_REGISTERS) {
      gcn_gather(wave, operand, lane, fragments->words[lane]);
      continue;
    }
    for (unsigned word = 0; word < MAX_FRAGMENT_WORDS; word++) // a constant stands for every element
      fragments->words[lane][word] = operand->bits >> (32 * word % element_bits);
  }
}

static uint64_t item_bits(const Fragments *fragments, unsigned lane, unsigned item, unsigned bits) {
  uint64_t value = 0;
  memcpy(&value, (const uint8_t *)fragments->words[lane] + item * bits / 8, bits / 8);
  return value;
}

static SoftNumber decode(const Product *product, const Element *element, uint64_t bits, bool negated) {
  if (!element->format) return soft_from_integer(field_value(bits, element->bits, true));
  SoftNumber number =
      soft_decode(element->format, product->flushes ? soft_flush_subnormal(element->format, bits) : bits);
  if (element->bits == 8) {
    number.exponent--;
    if (bits == soft_sign_bit(element->format)) number.kind = SOFT_NAN;
  }
  return negated ? soft_negate(number) : number;
}

// The lane whose B a lane uses under each blgp: its own, that of one half, that 16 further on, or that of one quarter.
static unsigned patterned_lane(unsigned pattern, unsigned lane) {
  if (pattern >= 4) return (pattern - 4) * 16 + lane % 16;
  if (pattern == 3) return (lane + 16) % LANES;
  return pattern ? (pattern - 1) * 32 + lane % 32 : lane;
}

typedef struct {
  SoftNumber value;
  unsigned k;
} Factor;

// Lanes run through the lines (rows of A, columns of B) of every block, and then on to the next stretch of k.
// Each line's factors end up side by side.
static void unpack_factors(Wave *wave, const Instruction *instruction, unsigned which, unsigned depth,
                           Factor *factors) {
  const Product *product = instruction->details;
  const Element *element = which == FACTOR_A ? product->a : product->b;
  unsigned lines = product->side * product->blocks, items = depth * lines / LANES;
  Fragments fragments;
  read_fragments(wave, &instruction->operands[which], element->bits, &fragments);
  bool flushes = element->format == &soft_f32 && !(wave->mode & MODE_KEEPS_F32_SUBNORMALS); // no other type looks
  for (unsigned lane = 0; lane < LANES; lane++)
    for (unsigned item = 0; item < items; item++) {
      unsigned from = which == FACTOR_B ? patterned_lane(product->lane_pattern, lane) : lane,
               k = lane / lines * items + item;
      uint64_t bits = item_bits(&fragments, from, item, element->bits);
      SoftNumber value = decode(product, element, flushes ? soft_flush_subnormal(element->format, bits) : bits,
                                product->negated >> (which - FACTOR_A) & 1);
      factors[lane % lines * depth + k] = (Factor){value, k};
    }
}

// A sparse A keeps two of every four values. Two bits for each say which; abid picks a set of them if cbsz is 0.
static void spread_sparse(Wave *wave, const Instruction *instruction, Factor *a) {
  const Product *product = instruction->details;
  uint64_t indices[LANES];
  gcn_read_lanes(wave, &instruction->operands[SPARSE_INDEX], indices);
  unsigned kept = product->depth / 2, items = kept * product->side / LANES;
  unsigned first = product->broadcast_size ? 0 : product->broadcast_block * items % 16;
  for (unsigned row = 0; row < product->side; row++)
    for (unsigned i = 0; i < kept; i++)
      a[row * kept + i].k = i / 2 * 4 + (indices[i / items * product->side + row] >> 2 * (first + i % items) & 3);
}

static uint64_t accumulate(const Product *product, const Factor *row, const Factor *column, uint64_t sum) {
  const SoftFormat *format = product->sum->format;
  if (product->negated >> 2 & 1) sum ^= soft_sign_bit(format);
  for (const Factor *a = row; a < row + (product->depth >> product->sparse); a++) {
    SoftNumber term = soft_multiply(a->value, column[a->k].value);
    if (format)
      sum = soft_encode(format, soft_add(term, decode(product, product->sum, sum, false), SOFT_NEAREST_EVEN),
                        SOFT_NEAREST_EVEN);
    else
      sum += soft_to_integer(term, SOFT_TOWARD_ZERO, INT32_MIN, INT32_MAX);
  }
  return product->flushes ? soft_flush_subnormal(format, sum) : sum;
}

// The row of D that an item of a lane belongs to, counted through all the blocks. The lane gives the column.
static unsigned output_line(const Product *product, unsigned lane, unsigned item) {
  unsigned group = lane / product->side, groups = LANES / product->side;
  if (product->sum->bits == 32) return (item / 4 * groups + group) * 4 + item % 4;
  return product->blocks == 1 ? item * groups + group : group % 4 * 4 + group / 4;
}

static void run_product(Wave *wave, const Instruction *instruction) {
  const Product *product = instruction->details;
  const Operand *destination = &instruction->operands[DESTINATION];
  unsigned side = product->side, kept = product->depth >> product->sparse, bits = product->sum->bits;
  Factor a[MAX_FACTORS], b[MAX_FACTORS];
  unpack_factors(wave, instruction, FACTOR_A, kept, a);
  unpack_factors(wave, instruction, FACTOR_B, product->depth, b);
  if (product->sparse) spread_sparse(wave, instruction, a);
  Fragments sums;
  read_fragments(wave, product->sparse ? destination : &instruction->operands[ADDEND], bits, &sums);
  gcn_check_ready(wave, destination, "overwritten");

  for (unsigned lane = 0; lane < LANES; lane++) {
    for (unsigned item = 0; item < destination->count * 32 / bits; item++) {
      unsigned line = output_line(product, lane, item), block = line / side, a_block = block;
      if (!product->sparse)
        a_block = (block >> product->broadcast_size << product->broadcast_size) + product->broadcast_block;
      uint64_t sum = accumulate(product, &a[(a_block * side + line % side) * kept],
                                &b[(block * side + lane % side) * product->depth], item_bits(&sums, lane, item, bits));
      memcpy((uint8_t *)sums.words[lane] + item * bits / 8, &sum, bits / 8);
    }
    gcn_scatter(wave, destination, lane, sums.words[lane]);
  }
}

static const Element *take_element(const char **rest) {
  skip_prefix(rest, "_");
  for (size_t i = 0; i < COUNT_OF(elements); i++)
    if (skip_prefix(rest, elements[i].name)) return &elements[i];
  return NULL;
}

static unsigned take_size(const char **rest) {
  char *end = NULL;
  unsigned long size = strtoul(*rest + (**rest != '\0'), &end, 10);
  *rest = end;
  return size <= MAX_DEPTH ? size : 0;
}

// Such as f32_32x32x4bf16_1k, or as gfx942 spells it, f32_32x32x4_2b_bf16.
static bool parse_name(const char *rest, Product *product) {
  product->sum = take_element(&rest);
  product->side = take_size(&rest);
  bool square = take_size(&rest) == product->side;
  product->depth = take_size(&rest);
  if (rest[0] == '_' && strspn(rest + 1, "0123456789") && take_size(&rest)) skip_prefix(&rest, "b");
  product->a = take_element(&rest);
  product->b = take_element(&rest);
  if (!product->b) product->b = product->a;
  skip_prefix(&rest, "1k");
  return !*rest && square && product->sum && product->a && product->depth && product->sum->bits >= 32 &&
         (product->side == 4 || product->side == 16 || product->side == 32);
}

// The sides and numbers of blocks for which output_line() holds.
static bool has_known_layout(const Product *product) {
  unsigned side = product->side, blocks = product->blocks;
  if (product->sum->bits == 64) return !product->sparse && side * blocks == 16;
  return (side >= 16 && blocks == 1) || (side * blocks == LANES && !product->sparse);
}

// Also keeps a damaged instruction within the arrays above.
static bool operands_fit(const Product *product, const Operand *operands) {
  unsigned factors = product->side * product->blocks * product->depth, words = factors * product->a->bits / 32 / LANES;
  for (unsigned i = 0; i <= ADDEND; i++)
    if (operands[i].count > MAX_FRAGMENT_WORDS) return false;
  bool broadcast_fits = product->broadcast_size <= 4 && 1U << product->broadcast_size <= product->blocks &&
                        product->broadcast_block >> product->broadcast_size == 0;
  unsigned sum_bits = product->side * product->side * product->blocks * product->sum->bits;
  return has_known_layout(product) && __builtin_popcount(product->depth) == 1 && product->a->bits == product->b->bits &&
         factors >> product->sparse >= LANES && words >> product->sparse && factors <= MAX_FACTORS &&
         operands[DESTINATION].count * 32 * LANES == sum_bits && operands[FACTOR_B].count == words &&
         operands[FACTOR_A].count == words >> product->sparse && (product->sparse || broadcast_fits) &&
         (!product->negated || product->sum->format);
}

// gfx942 is twice as fast as its forerunners on one block of a type that is narrower than f32.
static int count_passes(const Product *product, bool is_cdna3) {
  if (product->side == 4) return 2;
  return (int)product->side / (is_cdna3 && product->blocks == 1 && product->a->format != &soft_f32 ? 4 : 2);
}

static void give_roles(Decoder *decoder, const Product *product) {
  Operand *operands = decoder->instruction->operands;
  bool is_cdna3 = same_text(decoder->module->arch, "gfx942");
  bool is_dgemm = product->sum->bits == 64, is_sgemm = is_cdna3 && product->a->format == &soft_f32;
  Role dgemm_writes = product->side == 4 ? DGEMM_4_WRITES : DGEMM_16_WRITES;
  gcn_give_role(&operands[DESTINATION], is_dgemm ? dgemm_writes : is_sgemm ? SGEMM_WRITES : XDL_WRITES);
  gcn_give_role(&operands[FACTOR_A], READS_FACTOR);
  gcn_give_role(&operands[FACTOR_B], READS_FACTOR);
  if (product->sparse) gcn_give_role(&operands[SPARSE_INDEX], READS_FACTOR);
  Operand *addend = &operands[product->sparse ? DESTINATION : ADDEND];
  gcn_give_role(addend, is_dgemm || is_sgemm ? GEMM_READS_ADDEND : XDL_READS_ADDEND);
  if (is_dgemm) gcn_give_role(addend, DGEMM_READS_ADDEND);
  decoder->instruction->passes = count_passes(product, is_cdna3);
}

Handler *gcn_decode_matrix(Decoder *decoder) {
  const char *rest = decoder->opcode;
  Product product = {.sparse = skip_prefix(&rest, "v_smfmac")};
  if (!(product.sparse || skip_prefix(&rest, "v_mfma")) || !parse_name(rest, &product)) return NULL;
  gcn_take_operands(decoder, 3);
  gcn_size_constant(gcn_take_operand(decoder), product.sum->bits, product.sum->format, false);
  const Operand *operands = decoder->instruction->operands;
  product.blocks = operands[DESTINATION].count * 32 / product.sum->bits * LANES / (product.side * product.side);
  product.broadcast_size = gcn_take_number(decoder, "cbsz", 0);
  product.broadcast_block = gcn_take_number(decoder, "abid", 0);
  if (product.sum->bits == 64) product.broadcast_size = product.broadcast_block = 0; // f64 ignores them
  product.lane_pattern = gcn_take_number(decoder, "blgp", 0) % 8;
  product.negated = gcn_take_list(decoder, "neg", 1, 0);
  product.flushes = product.a->bits == 16 && product.sum->format && same_text(decoder->module->arch, "gfx90a");
  if (!operands_fit(&product, operands)) gcn_reject(decoder, "that combination of operands");
  give_roles(decoder, &product);
  gcn_set_details(decoder, &product, sizeof product);
  return run_product;
}
