// The angles at which a trigonometric function's argument reduction cancels the most bits.
#pragma once

#include <stdint.h>

// The integer n below 2^bits for which n * 2^exponent is nearest to a multiple of pi/2. It must fit a double.
uint64_t nearest_to_quarter_turn(int exponent, unsigned bits);
