// Wait states. Some results are not forwarded between the pipelines, and the hardware does not stall for them: the
// compiler must put enough other instructions, or an s_nop, in between. Each decoder gives its operands their roles,
// and hazards.c holds the distances that pairs of roles need.
#pragma once

#include "executor/amdgcn/instruction.h"

// "VALU" is the vector ALU without the matrix cores. The manuals sort those into DGEMM (f64), SGEMM (f32, from gfx942
// on) and XDL (the rest).
typedef enum {
  VALU_WRITES_SCALAR = 1 << 0,
  VALU_WRITES = 1 << 1, // a vector register, unless one of the next two says so
  DOT_WRITES = 1 << 2,
  COPY_WRITES_ACCUMULATOR = 1 << 3, // on gfx908, where it is a file of its own
  TRANSCENDENTAL_WRITES = 1 << 4,
  SHIFT_WRITES = 1 << 5, // SDWA or op_sel moves the result up within its register
  XDL_WRITES = 1 << 6,
  SGEMM_WRITES = 1 << 7,
  DGEMM_4_WRITES = 1 << 8,
  DGEMM_16_WRITES = 1 << 9,

  VALU_READS_SCALAR = 1 << 10, // as a value, and not as a mask
  READS_LANE_NUMBER = 1 << 11,
  DIVISION_READS_VCC = 1 << 12,
  MEMORY_READS_SCALAR = 1 << 13,
  VALU_READS = 1 << 14,
  TRANSCENDENTAL_READS = 1 << 15, // in place of VALU_READS
  DPP_READS = 1 << 16,
  READS_ONE_LANE = 1 << 17,
  COPY_READS_FOR_ACCUMULATOR = 1 << 18,
  MEMORY_READS = 1 << 19,
  READS_FACTOR = 1 << 20,
  GEMM_READS_ADDEND = 1 << 21, // SGEMM or DGEMM
  DGEMM_READS_ADDEND = 1 << 22,
  // These two go on reading after later instructions have begun.
  XDL_READS_ADDEND = 1 << 23,
  WIDE_STORE_READS = 1 << 24,
} Role;

// The usual roles of an instruction's operands, of which its results come first.
void gcn_give_valu_roles(Decoder *, unsigned results);
void gcn_give_memory_roles(Decoder *, unsigned results);
void gcn_give_role(Operand *, Role);
// Faults if the wave's current instruction comes too soon after another, and then counts it.
void gcn_check_wait_states(Wave *);
// Lets so much time pass that nothing is in flight.
void gcn_drain_pipelines(Wave *);
