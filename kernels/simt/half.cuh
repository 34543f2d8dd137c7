// The half-precision type, which only the files that need it pay for.
#pragma once

#ifdef __HIP__
typedef _Float16 f16;
#else
#include <cuda_fp16.h>

typedef __half f16;
#endif
