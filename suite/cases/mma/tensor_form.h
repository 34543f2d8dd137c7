// One form of a tensor instruction, as the variant lists of wmma/, b1/ and mma/ give it, and what follows from it.
#pragma once

#include "suite/cases/case.h"
#include "suite/cases/matrix_product.h"

// Named so that a variant's modifier, which may be empty, can be pasted on.
typedef enum { WITH, WITH_satfinite, WITH_rn, WITH_rz, WITH_rm, WITH_rp, WITH_xor, WITH_and } Modifier;

typedef struct {
  size_t m, n, k;
  Type a, b, c, d;
  Modifier modifier;
  Layout layouts[4]; // by Matrix
} TensorForm;

#define TENSOR_FORM(m, n, k, a, b, c, d, modifier, ...) \
  { m, n, k, TYPE_##a, TYPE_##b, TYPE_##c, TYPE_##d, WITH##modifier, {__VA_ARGS__} }

// With unpadded matrices.
MatrixProduct tensor_product(const TensorForm *);

// Adds the first parameter of a kernel that follows kernels/mma/divergence.def.
void add_divergence_marks(Trial *, unsigned final_mark);

#define TEXT_OF(name) QUOTED(name)
#define QUOTED(name) #name

// The machine instructions that may multiply each input type. sm_90 and sm_100 widen fp8 to f16, and from sm_100 on
// single bits are widened to bytes.
#define MACHINE_f16 "HMMA"
#define MACHINE_bf16 "HMMA"
#define MACHINE_tf32 "HMMA"
#define MACHINE_f64 "DMMA"
#define MACHINE_e4m3 "QMMA|HMMA"
#define MACHINE_e5m2 "QMMA|HMMA"
#define MACHINE_s8 "IMMA"
#define MACHINE_u8 "IMMA"
#define MACHINE_s4 "IMMA"
#define MACHINE_u4 "IMMA"
#define MACHINE_b1 "BMMA|IMMA"

// What a modifier needs beyond its instruction, to append to Case.features.
#define NEEDS ""
#define NEEDS_satfinite ""
#define NEEDS_rn ""
#define NEEDS_rz ""
#define NEEDS_rm ""
#define NEEDS_rp ""
#define NEEDS_xor ""
#define NEEDS_and " and-popc"
