// Types whose layout the host compiler and the device compiler must agree on.
#pragma once

struct Empty {};
struct Padded {
  char first;
  double middle;
  short last;
};
struct Bits {
  unsigned low : 3;
  int middle : 11;
  unsigned long long high : 40;
};
struct alignas(32) Aligned {
  char value;
};
struct __attribute__((packed)) Packed {
  char first;
  int second;
};
// It is not plain data, so a class derived from it may use its tail padding.
struct Base {
  constexpr Base() : wide(0), narrow(0) {}
  int wide;
  char narrow;
};
struct Derived : Empty, Base {
  char in_tail;
};

struct Layouts {
  Padded padded;
  Empty empty;
  Bits bits;
  Aligned aligned;
  Packed packed;
  Derived derived;
  wchar_t wide_character;
  bool flag;
};

// It is built as plain C++, by the host compiler alone.
void fill(Layouts *);
