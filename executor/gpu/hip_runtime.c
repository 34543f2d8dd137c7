#include "executor/gpu/hip_runtime.h"

#include <dlfcn.h>

const char *load_hip_runtime(HipRuntime *runtime) {
  static const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
  void *library = NULL;
  for (size_t i = 0; i < COUNT_OF(names) && !library; i++) library = dlopen(names[i], RTLD_NOW);
  if (!library) return "there is no HIP runtime (libamdhip64.so)";
#define LOAD_FUNCTION(Result, name, parameters) \
  *(void **)&runtime->name = dlsym(library, #name); \
  if (!runtime->name) return "the HIP runtime is too old: it lacks " #name;
  HIP_RUNTIME_FUNCTIONS(LOAD_FUNCTION)
  return NULL;
}
