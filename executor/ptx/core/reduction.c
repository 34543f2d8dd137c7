#include "executor/ptx/core/reduction.h"
#include "executor/common/soft.h"
#include "executor/ptx/core/core.h"

// NaNs are as measured on an H100, where only double precision keeps a payload.
enum { F64_QUIET_BIT = 51 };

static uint64_t add_floats(const SoftFormat *format, uint64_t a, uint64_t b) {
  const uint64_t invalid = UINT64_C(0xfff8) << 48;
  SoftNumber sum = soft_add(soft_decode(format, a), soft_decode(format, b), SOFT_NEAREST_EVEN);
  return format == &soft_f64 && sum.kind == SOFT_NAN ? invalid : soft_encode(format, sum, SOFT_NEAREST_EVEN);
}

// A NaN loses to a number, and -0 is below +0.
static uint64_t choose_float(const SoftFormat *format, bool larger, uint64_t a, uint64_t b) {
  uint64_t sign = soft_sign_bit(format);
  if (soft_is_nan(format, a)) return soft_is_nan(format, b) ? sign - 1 : b;
  if (soft_is_nan(format, b)) return a;
  bool a_is_larger = (a | b) & sign ? a < b : a > b;
  return a_is_larger == larger ? a : b;
}

static uint64_t reduce_floats(Reduction reduction, const SoftFormat *format, uint64_t a, uint64_t b) {
  return reduction == REDUCE_ADD ? add_floats(format, a, b) : choose_float(format, reduction == REDUCE_MAX, a, b);
}

static uint64_t reduce_integers(Reduction reduction, uint64_t a, uint64_t b, uint64_t sign) {
  bool is_less = (a ^ sign) < (b ^ sign);
  const uint64_t results[] = {
      [REDUCE_ADD] = a + b,
      [REDUCE_MIN] = is_less ? a : b,
      [REDUCE_MAX] = is_less ? b : a,
      [REDUCE_AND] = a & b,
      [REDUCE_OR] = a | b,
      [REDUCE_XOR] = a ^ b,
      [REDUCE_INC] = a >= b ? 0 : a + 1,
      [REDUCE_DEC] = a == 0 || a > b ? b : a - 1,
      [REDUCE_EXCHANGE] = b,
  };
  return results[reduction];
}

uint64_t reduce_pair(Reduction reduction, PtxType type, uint64_t old, uint64_t operand, bool in_global) {
  static const SoftFormat *const formats[PTX_TYPE_COUNT] = {[PTX_F16] = &soft_f16,   [PTX_F16X2] = &soft_f16,
                                                            [PTX_BF16] = &soft_bf16, [PTX_BF16X2] = &soft_bf16,
                                                            [PTX_F32] = &soft_f32,   [PTX_F64] = &soft_f64};
  const SoftFormat *format = formats[type];
  uint64_t mask = low_bits_mask(ptx_type_bits(type)), a = old & mask, b = operand & mask;
  if (!format) return reduce_integers(reduction, a, b, ptx_type_is_signed(type) ? mask / 2 + 1 : 0) & mask;
  if (type == PTX_F16X2 || type == PTX_BF16X2)
    return reduce_floats(reduction, format, a >> 16, b >> 16) << 16 |
           reduce_floats(reduction, format, a & 0xffff, b & 0xffff);
  if (type == PTX_F64 && (soft_is_nan(format, a) || soft_is_nan(format, b)))
    return (soft_is_nan(format, b) ? b : a) | (uint64_t)!in_global << F64_QUIET_BIT;
  if (type != PTX_F32 || !in_global) return reduce_floats(reduction, format, a, b);
  a = soft_flush_subnormal(format, a);
  b = soft_flush_subnormal(format, b);
  return soft_flush_subnormal(format, reduce_floats(reduction, format, a, b));
}
