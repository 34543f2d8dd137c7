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

// The executor was not tuned to the three below.

// A weighted sum over the neighbours that lie inside the image.
THREAD_FUNCTION void stencil(unsigned thread, const unsigned *in, unsigned *out) {
  const int row = thread / SIDE, column = thread % SIDE;
  float sum = 0;
  for (int y = row - 4; y <= row + 4; y++)
    for (int x = column - 4; x <= column + 4; x++)
      if (y >= 0 && y < SIDE && x >= 0 && x < SIDE) sum += ((const float *)in)[y * SIDE + x] * (float)(x - y);
  ((float *)out)[thread] = sum;
}

// The steps that a point takes to leave the Mandelbrot set, in fixed point with 12 fraction bits.
THREAD_FUNCTION void escape(unsigned thread, const unsigned *in, unsigned *out) {
  const int real = (int)(thread % SIDE) * 48 - 8192, imaginary = (int)(thread / SIDE) * 40 - 5120;
  unsigned steps = in[thread] >> 31;
  for (int x = 0, y = 0; steps < 256 && x * x + y * y < 4 << 24; steps++) {
    const int next_x = ((x * x - y * y) >> 12) + real;
    y = (x * y >> 11) + imaginary;
    x = next_x;
  }
  out[thread] = steps;
}

// An insertion sort in local memory.
THREAD_FUNCTION void median(unsigned thread, const unsigned *in, unsigned *out) {
  unsigned sorted[15];
  for (int count = 0; count < 15; count++) {
    const unsigned value = (in[thread + count] + thread) * 0x9e3779b9u;
    int place = count;
    for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  out[thread] = sorted[7];
}

#define WORKLOADS(X) X(gemm) X(integer) X(divergent) X(stencil) X(escape) X(median)
