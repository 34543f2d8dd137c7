// The rest of the runtime's interface. A program may link against these; one that calls any is stopped, and told why.
#include "executor/cudart/runtime.h"

#define LACKING(name) \
  EXPORT void name(void) { \
    cannot_run("the program calls %s, which the stand-in runtime lacks: it needs a GPU", #name); \
  } \
  ALSO_WITH_SUFFIX(name, _ptsz); \
  ALSO_WITH_SUFFIX(name, _ptds);

#include "executor/cudart/lacking.def"
