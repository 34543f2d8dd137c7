// The smallest matrix product, with d apart from c and aliased to it. Everything is passed by reference, and d is
// updated in steps, so the compiler must allow for d and c being one object.
#include "warpcheck.cuh"

#include "simt/half.cuh"
#include "simt/multiply_add.cuh"

template <class T> using real_form = T;
template <class T> struct complex_form {
  T real, imag;
};

template <class Factor, class Sum>
__device__ void multiply_add(Sum &d, const Factor &a, const Factor &b, const Sum &c) {
  d = Sum(a) * Sum(b) + c;
}

template <class T>
__device__ void multiply_add(complex_form<T> &d, const complex_form<T> &a, const T &b, const complex_form<T> &c) {
  multiply_add(d.real, a.real, b, c.real);
  multiply_add(d.imag, a.imag, b, c.imag);
}

template <class T>
__device__ void multiply_add(complex_form<T> &d, const T &a, const complex_form<T> &b, const complex_form<T> &c) {
  multiply_add(d.real, a, b.real, c.real);
  multiply_add(d.imag, a, b.imag, c.imag);
}

template <class T>
__device__ void multiply_add(complex_form<T> &d, const complex_form<T> &a, const complex_form<T> &b,
                             const complex_form<T> &c) {
  multiply_add(d, a.real, b, c);
  multiply_add(d.real, -a.imag, b.imag, d.real);
  multiply_add(d.imag, a.imag, b.real, d.imag);
}

MULTIPLY_ADDS(MULTIPLY_ADD_KERNELS)
