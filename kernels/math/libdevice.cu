// The math library. Functions that return a second result through a pointer are wrapped to return both.
#include "elementwise.cuh"

template <class First, class Second> struct Results {
  First first;
  Second second;
};

template <class T> __device__ Results<T, int> split_exponent(T value) {
  Results<T, int> results;
  results.first = frexp(value, &results.second);
  return results;
}

template <class T> __device__ Results<T, T> split_integer(T value) {
  Results<T, T> results;
  results.first = modf(value, &results.second);
  return results;
}

template <class T> __device__ Results<T, T> sine_and_cosine(T angle) {
  Results<T, T> results;
  if constexpr (sizeof(T) == sizeof(float))
    sincosf(angle, &results.first, &results.second);
  else
    sincos(angle, &results.first, &results.second);
  return results;
}

#include "libdevice.def"
