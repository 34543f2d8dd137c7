// The part of host_abi.cu that the host compiler builds alone.
#include "layouts.h"

void fill(Layouts *layouts) {
  layouts->padded = {'a', 1.5, -2};
  layouts->bits = {5, -300, 1ULL << 39};
  layouts->aligned = {'b'};
  layouts->packed = {'c', 123456};
  layouts->derived.wide = 7;
  layouts->derived.narrow = 'd';
  layouts->derived.in_tail = 'e';
  layouts->wide_character = 0x1F600;
  layouts->flag = true;
}
