// The features that the generator knows. A kernel's name holds their bits, so add new ones at the end.
#include "suite/fuzz/target.h"

#include "support/support.h"

#include <string.h>

static const char *const known_features[] = {
    "strict-floats",     "cuda",         "clang-extensions",    "redux",
    "wmma-f16",          "wmma-int8",    "mma-turing",          "turing-arithmetic",
    "ampere-arithmetic", "packed-int16", "min-xorsign",         "hopper-arithmetic",
    "cvt-satfinite",     "cvt-fp8",      "min-of-three",        "float-pairs",
    "mixed-precision",   "amd",          "clang-narrow-floats",
};

static unsigned feature_bit(const char *name, size_t length) {
  for (unsigned i = 0; i < COUNT_OF(known_features); i++)
    if (strlen(known_features[i]) == length && strncmp(known_features[i], name, length) == 0) return 1U << i;
  return UNKNOWN_FEATURE;
}

unsigned feature_bits(const char *space_separated) {
  unsigned bits = 0;
  for (const char *name = space_separated; name && *name; name += strspn(name, " ")) {
    size_t length = strcspn(name, " ");
    bits |= feature_bit(name, length);
    name += length;
  }
  return bits;
}
