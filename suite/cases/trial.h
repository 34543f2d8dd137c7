// A trial is one launch, as run-time data: its shape, its buffers in the order of the kernel's parameters, and
// what each buffer must hold afterwards. Everything starts as poison, and whatever a trial does not expect to
// change must stay as it was: inputs, padding, and the guard zones around outputs.
#pragma once

#include "executor/executor.h"
#include "suite/cases/inputs.h"

// As any floating-point type this is large and finite, so a missing store is near no result and equals no NaN.
enum { POISON_BYTE = 0x6b };
enum { MAX_BUFFERS = 16 };

// What a case may know about the build.
typedef struct {
  bool fast_math; // inputs and results must then be finite and normal, and the sign of zero is free
  unsigned wave_size;
} Conditions;

typedef enum {
  ROLE_INPUT,  // passed by pointer
  ROLE_OUTPUT, // passed by pointer; the kernel may also read what the trial set in it
  ROLE_VALUE,  // its bytes are the kernel parameter itself
} Role;

typedef struct Buffer {
  const char *name;
  Role role;
  Type type;
  size_t count;
  size_t row_length;           // for reports, where the buffer is a matrix: elements from one row to the next
  uint8_t *initial, *expected; // before and after the launch
  uint8_t *actual;             // set by the run
  double *tolerances;          // NULL while every element is exact
  bool from_libm;              // the host's math library may have computed the bounded elements
  const struct Buffer *tensor; // set by add_tensor_map()
} Buffer;

// Elements that went into a result, for a failure's report.
typedef struct {
  const Buffer *buffer;
  size_t first, count, stride;
} Operand;

typedef struct Trial Trial;
struct Trial {
  int index;
  Conditions conditions;
  Random random;

  Dim3 grid, block, cluster; // one block of one wave, unless set
  unsigned dynamic_shared_bytes;
  Buffer buffers[MAX_BUFFERS];
  size_t buffer_count;

  // Fills `operands` and returns how many, at most MAX_BUFFERS. Unless set, inputs are taken to be elementwise.
  size_t (*find_operands)(const Trial *, const Buffer *output, size_t index, Operand *operands);
  // Puts `actual` in a canonical order, where the order in which threads ran may show.
  void (*normalize)(Trial *);
  const void *context; // for those two
  void *owned_context;

  // Set where the results are bounded, yet each GPU generation computes them in a way that the CPU executor
  // models bit for bit, as with tensor cores. Such trials count towards the hardware digests, as exact ones do.
  bool modelled;
};

Trial *new_trial(int index, Conditions, uint64_t seed);
void free_trial(Trial *);

// Sets `context` to a copy that lasts as long as the trial.
void *copy_context(Trial *, const void *context, size_t size);

// One thread an element, in blocks of up to 128. `count` must fill its blocks.
void launch_threads(Trial *, size_t count);

Buffer *add_buffer(Trial *, const char *name, Role, Type, size_t count);
// A tensor map for an earlier buffer. The kernel gets the executor's opaque form, whose bytes are not compared.
void add_tensor_map(Trial *, Role, const Buffer *tensor, const TensorMap *);

void set_bits(Buffer *, size_t index, uint64_t bits);
void set_value(Buffer *, size_t index, double value);
uint64_t get_bits(const Buffer *, size_t index);
double get_value(const Buffer *, size_t index);

// Any NaN matches an expected NaN. Where its payload matters, make the buffer an integer one.
void expect_bits(Buffer *, size_t index, uint64_t bits);
void expect_value(Buffer *, size_t index, double value);
// The result may lie within `tolerance` of `value`, as rounded to the buffer's type. -0 then matches +0.
void expect_near(Buffer *, size_t index, double value, double tolerance);
// For an element whose value the manual leaves undefined.
void expect_anything(Buffer *, size_t index);

// How `tolerances` marks the elements that have no bound.
#define EXACT (-1.0)
#define ANYTHING (-2.0)
static inline double tolerance_of(const Buffer *buffer, size_t index) {
  return buffer->tolerances ? buffer->tolerances[index] : EXACT;
}
