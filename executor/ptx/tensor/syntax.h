// The modifiers that the tensor instructions have in common, and their decoders.
#pragma once

#include "executor/ptx/decode.h"

typedef struct {
  unsigned m, n, k;
} Shape;

static inline Shape take_shape(Decoder *decoder) {
  unsigned sizes[3] = {0};
  if (!take_numbered(decoder, "m#n#k#", sizes)) reject(decoder);
  return (Shape){sizes[0], sizes[1], sizes[2]};
}

static inline bool take_column_major(Decoder *decoder) { return require_choice(decoder, "row|col"); }

static inline void require_whole_warp(Decoder *decoder) {
  require_modifier(decoder, "sync");
  require_modifier(decoder, "aligned");
  decoder->instruction->convergence = CONVERGENCE_WHOLE_WARP;
}

// The bits that an element takes in a fragment. Single bits are handled a word at a time.
static inline unsigned element_bits(PtxType type) { return type == PTX_B1 ? 32 : ptx_type_bits(type); }

// How many elements of A or B share a register.
static inline unsigned run_length(unsigned bits) { return bits < 32 ? 32 / bits : 1; }

static inline PtxType register_type(PtxType element) {
  return element == PTX_F32 || element == PTX_F64 ? element : PTX_B32;
}

Handler *decode_mma(Decoder *);
Handler *decode_wmma_mma(Decoder *);
Handler *decode_wmma_transfer(Decoder *);
Handler *decode_ldmatrix(Decoder *);
Handler *decode_stmatrix(Decoder *);
Handler *decode_movmatrix(Decoder *);
