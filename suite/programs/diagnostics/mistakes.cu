// This file must build silently. Each macro below turns it into a twin with one mistake, which must be refused with
// the right diagnostic: nvcc's, the host compiler's or clang's. The pairs share one clean file to save its build.
//
// BUILD-MODE: once-per-toolchain, werror

// DIAGNOSES: unused_function (?i)error.*(unused function .helper|function .helper. was declared but never referenced)
static __device__ int helper(int value) { return value + 1; }

// DIAGNOSES: unused_constant (?i)error.*(unused variable .limit|variable .limit. was declared but never referenced)
static constexpr int limit = 8;

__global__ void use_both(int *value) {
#ifndef UNUSED_FUNCTION
  *value = helper(*value);
#endif
#ifndef UNUSED_CONSTANT
  *value %= limit;
#endif
}

// DIAGNOSES: uninitialised_variable error.*variable .sum. is (uninitialized when used|used before its value is set)
__global__ void accumulate(int *value) {
#ifdef UNINITIALISED_VARIABLE
  int sum;
#else
  int sum = 0;
#endif
  *value += sum;
}

// DIAGNOSES: unreferenced_kernel error.*(unused function .clear|function .clear. was declared but never referenced)
static __global__ void clear(int *value) { *value = 0; }

#ifndef UNREFERENCED_KERNEL
void launch(int *value) { clear<<<1, 1>>>(value); }
#endif

// DIAGNOSES: missing_return error.*(non-void function does not return a value|missing return statement)
template <bool Doubled> __device__ int scaled(int value) {
  if constexpr (Doubled) {
    return 2 * value;
  } else {
#ifdef MISSING_RETURN
    (void)value;
#else
    return value;
#endif
  }
}

__global__ void scale(int *value) { *value = scaled<true>(*value) + scaled<false>(*value); }

// DIAGNOSES: host_call error.*(no matching function for call to .one|calling a __host__ function\(.one)
#ifndef HOST_CALL
__device__
#endif
    int one() {
  return 1;
}

__global__ void call(int *value) { *value = one(); }

// Only the host pass sees this, so it shows whether warnings are errors there too.
// DIAGNOSES: host_sign_compare error.*comparison of integer.* of different sign
#ifndef __CUDA_ARCH__
bool is_within(int index, unsigned size) {
#ifdef HOST_SIGN_COMPARE
  return index < size;
#else
  return (unsigned)index < size;
#endif
}
#endif

// wgmma is for sm_90a alone, and shfl without .sync went with sm_70.
// DIAGNOSES: missing_instruction error.*(wgmma|shfl).*not supported on .target
__global__ void synchronise(int *value) {
#if !defined(MISSING_INSTRUCTION)
  asm volatile("shfl.sync.up.b32 %0, %0, 1, 0, -1;" : "+r"(*value));
#elif __CUDA_ARCH__ == 900
  asm volatile("shfl.up.b32 %0, %0, 1, 0;" : "+r"(*value));
#else
  asm volatile("wgmma.fence.sync.aligned;" : "+r"(*value));
#endif
}
