// Floating-point references for every type and rounding mode. Operands and results are values, held in doubles.
#pragma once

#include "suite/reference/integer.h"

// Each is the exact result, rounded once to the type.
double rounded_value(Type, Rounding, double);
double rounded_integer(Type, Rounding, s128); // of up to 64 bits
double rounded_sum(Type, Rounding, double, double);
double rounded_product(Type, Rounding, double, double);
double rounded_fma(Type, Rounding, double, double, double addend);
double rounded_quotient(Type, Rounding, double, double);
double rounded_root(Type, Rounding, double);

double integral_value(Rounding, double);
// Whether C defines the conversion to an integer of that width.
bool truncates_into(unsigned width, bool is_signed, double);
// PTX's conversion of an integral value: it saturates, and what it makes of a NaN depends on both types.
s128 converted_to_integer(Type to, Type from, double integral);

bool identical(double, double); // -0 is not +0, and all NaNs are one
double flushed(Type, double);
double clamped_to_unit(double); // NaN gives 0
double rectified(double);
double clamped_to_finite(Type, double);

// -0 is less than +0, and a NaN is ignored.
double least(double, double);
double greatest(double, double);

// From the top bit down: eq, equ, ne, neu, lt, ltu, le, leu, gt, gtu, ge, geu, num and nan.
unsigned comparison_outcomes(double, double);
