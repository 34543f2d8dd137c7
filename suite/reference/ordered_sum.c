#include "suite/reference/ordered_sum.h"

#include <math.h>

double shortened(Type type, double value) {
  int exponent = 0, bits = (type_info[type].fraction_bits + 1) / 2;
  double fraction = frexp(value, &exponent);
  return ldexp(trunc(ldexp(fraction, bits)), exponent - bits);
}

// A double has more than twice the bits of any narrower type, so rounding a sum twice does no harm.
double ordered_dot_product(Type type, const double *a, const double *b, size_t k, double c) {
  for (size_t i = 0; i < k; i++) c = number_value(type, number_bits(type, c + a[i] * b[i]));
  return c;
}
