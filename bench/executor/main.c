// Times the CPU executor against the same work as scalar C, and checks that both give the same results.
// Prints: WORKLOAD SCALAR-SECONDS EXECUTOR-SECONDS
#include "executor/executor.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define THREAD_FUNCTION static inline
#include "bench/executor/workloads.h"

enum { REPEATS = 5, BLOCK = 128 };

static unsigned input[2 * THREADS], scalar_output[THREADS], executor_output[THREADS];

#define SCALAR_RUN(name) \
  static void run_##name(void) { \
    for (unsigned thread = 0; thread < THREADS; thread++) name(thread, input, scalar_output); \
  }
WORKLOADS(SCALAR_RUN)

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void require(const Executor *executor, ExecStatus status) {
  if (status != EXEC_OK) die("%s", executor->error);
}

static void measure(Executor *executor, Module *module, const char *kernel, void (*run_scalar)(void)) {
  DeviceAddress in = 0, out = 0;
  require(executor, executor->ops->allocate(executor, sizeof input, &in));
  require(executor, executor->ops->allocate(executor, sizeof executor_output, &out));
  require(executor, executor->ops->copy_in(executor, in, input, sizeof input));
  Launch launch = {.kernel = kernel,
                   .grid = {THREADS / BLOCK, 1, 1},
                   .block = {BLOCK, 1, 1},
                   .arguments = (Argument[]){{&in, sizeof in}, {&out, sizeof out}},
                   .argument_count = 2};
  double scalar = INFINITY, emulated = INFINITY;
  for (int i = 0; i < REPEATS; i++) {
    double start = processor_seconds();
    run_scalar();
    double middle = processor_seconds();
    require(executor, executor->ops->launch(executor, module, &launch));
    scalar = fmin(scalar, middle - start);
    emulated = fmin(emulated, processor_seconds() - middle);
  }
  require(executor, executor->ops->copy_out(executor, executor_output, out, sizeof executor_output));
  if (memcmp(executor_output, scalar_output, sizeof scalar_output) != 0) die("%s: the results differ", kernel);
  printf("%s %.5f %.5f\n", kernel + strlen("k_"), scalar, emulated);
}

int main(int argc, char **argv) {
  const char *ptx = argc == 2 || argc == 3 ? read_file(argv[1], NULL) : NULL;
  if (!ptx) die("usage: executor-bench WORKLOADS.ptx [WORKLOAD]");
  for (size_t i = 0; i < COUNT_OF(input); i++) { // small whole numbers, whose sums are exact whether fused or not
    float value = (float)(i * 7919 % 31) - 15;
    memcpy(&input[i], &value, sizeof value);
  }
  Executor *executor = open_ptx_executor();
  Module *module = NULL;
  require(executor, executor->ops->load(executor, &(Code){.arch = "sm_80", .assembly = ptx}, &module));
#define MEASURE(name) \
  if (argc == 2 || strcmp(argv[2], #name) == 0) measure(executor, module, "k_" #name, run_##name);
  WORKLOADS(MEASURE)
  return 0;
}
