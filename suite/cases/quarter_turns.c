// Such an n is a denominator in the continued fraction of 2^exponent * 2/pi. Only integers are used, so every host
// finds the same angles.
#include "suite/cases/quarter_turns.h"

#include "kernels/operands.def"

static const uint64_t two_over_pi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                       0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                       0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                       0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                       0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08};

// The first 128 bits after the point of 2^exponent * 2/pi.
static u128 fraction_of_quarter_turns(int exponent) {
  u128 fraction = 0;
  for (int place = exponent; place < exponent + 128; place++)
    fraction = fraction << 1 | (place < 0 ? 0 : two_over_pi[place / 64] >> (63 - place % 64) & 1);
  return fraction;
}

uint64_t nearest_to_quarter_turn(int exponent, unsigned bits) {
  u128 dividend = ~(u128)0, divisor = fraction_of_quarter_turns(exponent), previous = 0, best = 1;
  while (divisor && dividend / divisor >> bits == 0) {
    u128 next = dividend / divisor * best + previous, remainder = dividend % divisor;
    if (next >> bits) break;
    previous = best;
    best = next;
    dividend = divisor;
    divisor = remainder;
  }
  return (uint64_t)best;
}
