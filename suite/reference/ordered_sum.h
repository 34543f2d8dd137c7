// c + a[0]·b[0] + a[1]·b[1] + ..., rounded to nearest after each term. Where every product is exact, fusing it with
// its sum changes nothing, so plain C++ defines this result to the last bit.
#pragma once

#include "suite/reference/number.h"

// Keeps so few of the value's leading bits that the product of two such values is exact in `type`.
double shortened(Type, double value);

double ordered_dot_product(Type, const double *a, const double *b, size_t k, double c);
