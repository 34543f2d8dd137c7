// Each function is arranged to lose far less than the 11 bits by which the narrowest long double exceeds a double.
#include "suite/reference/special.h"

#include <math.h>

long double sine_of_half_turns(long double x) {
  long double reduced = remainderl(x, 2);
  if (fabsl(reduced) > 0.5L) reduced = copysignl(1, reduced) - reduced;
  return sinl(M_PIl * reduced);
}

long double cosine_of_half_turns(long double x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

// exp(x^2), which would magnify an error in the square.
static long double exp_of_square(long double x) {
  long double square = x * x;
  return expl(square) * (1 + fmal(x, x, -square));
}

long double scaled_erfc(long double x) {
  if (x < -100) return INFINITY;
  if (!(x > 50)) return exp_of_square(x) * erfcl(x);
  long double series = 1; // asymptotic
  for (int n = 10; n > 0; n--) series = 1 - series * (2 * n - 1) / (2 * x * x);
  return series * M_2_SQRTPIl / (2 * x);
}

enum { NEWTON_STEPS = 8 };

// Newton's method on log(erfc(x)), which is nearly a parabola, for 0 < y <= 1/2.
static long double inverse_erfc_tail(long double y) {
  long double x = sqrtl(-logl(y));
  for (int i = 0; i < NEWTON_STEPS; i++) {
    long double estimate = erfcl(x);
    x += logl(estimate / y) * estimate * expl(x * x) / M_2_SQRTPIl;
  }
  return x;
}

long double inverse_erf(long double y) {
  if (!(fabsl(y) <= 0.5L)) return copysignl(inverse_erfc(1 - fabsl(y)), y);
  long double x = y / M_2_SQRTPIl;
  for (int i = 0; i < NEWTON_STEPS; i++) x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
  return x;
}

long double inverse_erfc(long double y) {
  if (!(y >= 0 && y <= 2)) return NAN;
  if (y > 1.5L) return -inverse_erfc(2 - y);
  if (y >= 0.5L) return inverse_erf(1 - y);
  return y == 0 ? INFINITY : inverse_erfc_tail(y);
}

// erfc would magnify the rounding of x / sqrt(2), so that is taken out to first order.
long double normal_cdf(long double x) {
  if (fabsl(x) > 50) return x > 0;
  long double root_error = fmal(-M_SQRT1_2l, M_SQRT1_2l, 0.5L) / (2 * M_SQRT1_2l);
  long double scaled = -x * M_SQRT1_2l, lost = fmal(-x, M_SQRT1_2l, -scaled) - x * root_error;
  return (erfcl(scaled) - lost * M_2_SQRTPIl * expl(-scaled * scaled)) / 2;
}

long double inverse_normal_cdf(long double p) { return -M_SQRT2l * inverse_erfc(2 * p); }

// It is odd. At -infinity, glibc's j1l() gives -0 on x86 but +0 on aarch64.
long double bessel_j1(long double x) { return copysignl(1, x) * j1l(fabsl(x)); }

// The power series, all of whose terms have one sign.
long double modified_bessel(int order, long double x) {
  long double term = order ? x / 2 : 1, sum = term;
  if (fabsl(x) > 800) return term * INFINITY;
  for (int k = 1; fabsl(term) > fabsl(sum) * 0x1p-70L; k++) {
    term = term * (x / 2) / k * (x / 2) / (k + order);
    sum += term;
  }
  return sum;
}
