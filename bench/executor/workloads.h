// The work of one thread in each workload. The same text is built as a CUDA kernel and as scalar C.
#pragma once

enum { SIDE = 256, THREADS = SIDE * SIDE };

THREAD_FUNCTION void gemm(unsigned thread, const unsigned *in, unsigned *out) {
  const float *a = (const float *)in + thread / SIDE * SIDE, *b = (const float *)in + THREADS + thread % SIDE;
  float sum = 0;
  for (int k = 0; k < SIDE; k++) sum += a[k] * b[k * SIDE];
  ((float *)out)[thread] = sum;
}

THREAD_FUNCTION void integer(unsigned thread, const unsigned *in, unsigned *out) {
  unsigned state = in[thread] + thread, sum = 0;
  for (unsigned round = 0; round < 200; round++) {
    state = (state ^ state >> 15) * 0x2c1b3c6du + round;
    sum += state % 1000 + (state << 7 | state >> 25);
  }
  out[thread] = sum;
}

// Each thread loops for as long as its own Collatz sequence lasts.
THREAD_FUNCTION void divergent(unsigned thread, const unsigned *in, unsigned *out) {
  unsigned steps = 0;
  for (unsigned long long value = thread + 1; value != 1; steps++) {
    if (value % 2)
      value = 3 * value + 1, steps += in[value % SIDE] >> 31;
    else
      value /= 2;
  }
  out[thread] = steps;
}

#define WORKLOADS(X) X(gemm) X(integer) X(divergent)
