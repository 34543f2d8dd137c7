// Each kernel holds one tcgen05 instruction. They are built and disassembled, and are not fit to run.
#include "warpcheck.cuh"

#include "tcgen05/forms.def"

#define FORM_KERNEL(name, instruction, operands, machine, feature) \
  KERNEL(name, (u32 d, u32 other, u64 a, u64 b, u32 shared, u32 descriptor, u32 * done), \
         asm volatile( \
             "{ .reg .pred p; .reg .b32 r<4>; .reg .b16 mask; mov.b16 mask, 3; setp.ne.u32 p, %1, 0; " instruction \
             " " operands "; }" ::"r"(d), \
             "r"(other), "l"(a), "l"(b), "r"(shared), "r"(descriptor) : "memory"); \
         *done = 1)
TCGEN05_FORMS(FORM_KERNEL)
