// The table of floating-point types, and the clamps that any instruction may apply to its result.
#include "executor/ptx/arithmetic/float_type.h"

FloatType float_type(PtxType type) {
  static const FloatType types[PTX_TYPE_COUNT] = {
      [PTX_F64] = {&soft_f64, 1, 64},     [PTX_F32] = {&soft_f32, 1, 32},    [PTX_F32X2] = {&soft_f32, 2, 32},
      [PTX_TF32] = {&soft_tf32, 1, 32},   [PTX_F16] = {&soft_f16, 1, 16},    [PTX_F16X2] = {&soft_f16, 2, 16},
      [PTX_BF16] = {&soft_bf16, 1, 16},   [PTX_E5M2X2] = {&soft_e5m2, 2, 8}, [PTX_E4M3X2] = {&soft_e4m3, 2, 8},
      [PTX_BF16X2] = {&soft_bf16, 2, 16}, [PTX_E3M2X2] = {&soft_e3m2, 2, 8}, [PTX_E2M3X2] = {&soft_e2m3, 2, 8},
      [PTX_E2M1X2] = {&soft_e2m1, 2, 4},
  };
  return types[type];
}

uint64_t apply_clamps(Clamps clamps, const SoftFormat *format, uint64_t bits) {
  if (soft_is_nan(format, bits)) return clamps.saturates ? 0 : bits;
  if ((clamps.saturates || clamps.rectifies) && (bits & soft_sign_bit(format))) return 0;
  if (clamps.saturates && bits > one_bits(format)) return one_bits(format);
  return clamps.flushes ? soft_flush_subnormal(format, bits) : bits;
}

uint64_t encode_flushing(Clamps clamps, const SoftFormat *format, SoftNumber number, SoftRounding rounding) {
  if (clamps.flushes) {
    SoftNumber doubled = number; // which has full precision wherever the outcome is in doubt
    doubled.exponent++;
    uint64_t magnitude = soft_encode(format, doubled, rounding) & (soft_sign_bit(format) - 1);
    if (magnitude >> (format->fraction_bits + format->padding_bits) < 2) number.significand = 0;
  }
  return soft_encode(format, number, rounding);
}
