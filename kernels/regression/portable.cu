// Bugs that `warpcheck fuzz` found, reduced, in C++ that HIP can build too.
#include "elementwise.cuh"

#ifndef __HIP__
#define BALLOT(vote) __ballot_sync(~0U, vote)
#elif WAVE_SIZE == 64
#define BALLOT(vote) __builtin_amdgcn_ballot_w64(vote)
#else
#define BALLOT(vote) __builtin_amdgcn_ballot_w32(vote)
#endif

__device__ inline bool own_vote(bool vote) { return BALLOT(vote) >> threadIdx.x % WAVE_SIZE & 1; }

#include "portable.def"
