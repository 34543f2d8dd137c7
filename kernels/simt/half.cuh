// The half-precision type, which only the files that need it pay for.
#pragma once

#include <cuda_fp16.h>

typedef __half f16;
