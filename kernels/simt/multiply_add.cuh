// The two kernels of each multiply-add variant. The including file supplies multiply_add(d, a, b, c), and the
// templates real_form<T> and complex_form<T>.
#pragma once

#include "simt/multiply_add.def"

#define MULTIPLY_ADD_KERNELS(name, a_form, b_form, d_form, Factor, Sum) \
  KERNEL(name##_apart, \
         (const a_form##_form<Factor> *a, const b_form##_form<Factor> *b, const d_form##_form<Sum> *c, \
          d_form##_form<Sum> *d), \
         unsigned i = thread_index(); multiply_add(d[i], a[i], b[i], c[i])) \
  KERNEL(name##_aliased, (const a_form##_form<Factor> *a, const b_form##_form<Factor> *b, d_form##_form<Sum> *d), \
         unsigned i = thread_index(); multiply_add(d[i], a[i], b[i], d[i]))
