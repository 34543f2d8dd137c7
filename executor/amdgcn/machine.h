// The state of a launch. Workgroups run one after another, and the waves of one take turns. A memory operation takes
// effect at once, but the registers that it loads stay marked until an s_waitcnt would have seen it end (waits.c).
#pragma once

#include "executor/amdgcn/module.h"
#include "executor/common/race.h"

enum { LANES = 64 };
typedef uint64_t LaneMask;
#define ALL_LANES UINT64_MAX
#define EACH_LANE(lane, mask) \
  for (LaneMask left_ = (mask), lane; left_ && (lane = __builtin_ctzll(left_), true); left_ &= left_ - 1)

// Registers are numbered as the hardware's operand fields number them. The accumulation registers follow.
enum {
  FLAT_SCRATCH = 102,
  VCC = 106,
  M0 = 124,
  EXEC = 126,
  SCC = 253,
  FIRST_VECTOR = 256,
  FIRST_ACCUMULATOR = 512,
  REGISTER_COUNT = 768,
};

// Flat addresses of LDS and scratch, and what stands for the memory behind scratch. No host address lies there.
#define SHARED_APERTURE (UINT64_C(1) << 48)
#define PRIVATE_APERTURE (UINT64_C(2) << 48)
#define SCRATCH_BACKING UINT64_C(0x4ffffff00) // adding a wave's offset carries
enum { M0_INDEXED_OPERANDS = 12 };     // the place of a bit for each of three sources, and one for the destination
enum { RESOURCE_ADDS_LANE = 1 << 23 }; // in the last word of a buffer resource: it describes scratch

// The MODE register has two bits of rounding for f32 and two for the other widths, and then likewise for subnormals.
enum {
  MODE_KEEPS_F32_SUBNORMALS = 3 << 4,
  MODE_KEEPS_OTHER_SUBNORMALS = 3 << 6,
  MODE_KEEPS_SUBNORMALS = MODE_KEEPS_F32_SUBNORMALS | MODE_KEEPS_OTHER_SUBNORMALS,
  MODE_CLAMPS_NAN = 1 << 8,
  MODE_IEEE = 1 << 9,
  MODE_SATURATES_F16 = 1 << 23,
};

// Operations of one queue end in the order of their tickets, except for scalar loads.
typedef enum { QUEUE_VECTOR, QUEUE_LDS, QUEUE_SCALAR, QUEUE_COUNT } Queue;

typedef struct {
  uint32_t tickets[QUEUE_COUNT];
  uint32_t line;
} Pending;

typedef struct {
  const Statement *statement;
  const struct Operand *operand; // NULL if there has been none
  uint64_t time;
} RegisterUse;

typedef enum { WAVE_RUNNING, WAVE_AT_BARRIER, WAVE_ENDED } WaveState;

typedef struct Machine Machine;

typedef struct {
  Machine *machine;
  unsigned index; // in the workgroup
  WaveState state;
  const Statement *current;
  size_t next; // the program counter, as an index into the module's code
  uint32_t mode;
  bool indexes; // since s_set_gpr_idx_on
  uint32_t issued[QUEUE_COUNT], ended[QUEUE_COUNT];
  Pending pending[REGISTER_COUNT], lds_write;
  uint64_t time; // in wait states
  RegisterUse latest_write[REGISTER_COUNT], lingering_read[REGISTER_COUNT];
  uint8_t *scratch;      // lane after lane
  size_t scratch_in_use; // of each lane's bytes; the rest is poisoned when it is first reached
  uint32_t scalars[FIRST_VECTOR];
  uint32_t vectors[REGISTER_COUNT - FIRST_VECTOR][LANES];
} Wave;

struct Machine {
  GcnModule *module;
  const Symbol *entry;
  const Launch *launch;
  DeviceAddress arguments, packet;
  Dim3 block; // the workgroup in hand
  Wave *waves;
  unsigned wave_count;
  uint8_t *lds;
  size_t lds_bytes, scratch_bytes;          // of a workgroup, and of a lane
  unsigned vector_count, accumulator_count; // the registers that a lane has
  unsigned scalar_count;                    // and a wave
  RaceDetector *races;                      // to which a wave is one thread, since its lanes move in step
  uint64_t steps_left;                      // with no step_limit, it wraps around and never ends
};

ExecStatus gcn_launch(GcnModule *, const Symbol *entry, const Launch *);
// A field of the kernel descriptor, without its `.amdhsa_`.
uint64_t gcn_descriptor_field(const Machine *, const char *name, uint64_t otherwise);
void gcn_place_arguments(Machine *);
void gcn_start_wave(Wave *);
void gcn_set_mode(Wave *, uint32_t mode);

// Ends the launch, and blames the code.
_Noreturn void gcn_fault(const Wave *, const char *format, ...) PRINTF_LIKE(2, 3);

static inline uint64_t scalar_pair(const Wave *wave, unsigned first) {
  return wave->scalars[first] | (uint64_t)wave->scalars[first + 1] << 32;
}
static inline void set_scalar_pair(Wave *wave, unsigned first, uint64_t value) {
  wave->scalars[first] = value;
  wave->scalars[first + 1] = value >> 32;
}
static inline uint32_t *vector_lanes(Wave *wave, unsigned number) { return wave->vectors[number - FIRST_VECTOR]; }
static inline LaneMask active_lanes(const Wave *wave) { return scalar_pair(wave, EXEC); }
static inline uint64_t scratch_offset_of(const Wave *wave) {
  return (wave->index * wave->machine->scratch_bytes + sizeof(uint32_t)) * LANES;
}
