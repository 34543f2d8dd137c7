// The functions of CUDA's math library that C's lacks, in long double.
#pragma once

long double sine_of_half_turns(long double);
long double cosine_of_half_turns(long double);
long double scaled_erfc(long double); // exp(x^2) erfc(x)
long double inverse_erf(long double);
long double inverse_erfc(long double);
long double normal_cdf(long double);
long double inverse_normal_cdf(long double);
long double bessel_j1(long double);
long double modified_bessel(int order, long double); // I0 or I1
