// A comparison operator is the set of outcomes for which it holds.
#pragma once

#include "executor/ptx/decode.h"

enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

unsigned take_comparison(Decoder *);
