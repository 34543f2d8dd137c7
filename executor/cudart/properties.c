// The device's properties and attributes, from the one list in properties.def. CUDA 13 dropped members from the middle
// of cudaDeviceProp, so this file is built once for each CUDART_MAJOR.
#include "executor/cudart/runtime.h"

const int runtime_major_version = CUDART_MAJOR;

enum { NO_ATTRIBUTE = 0, ATTRIBUTE_COUNT = 160 };

#if CUDART_MAJOR == 12
#define DROPPED MEMBER
#else
#define DROPPED(...)
#endif

typedef struct {
  char name[256], uuid[16], luid[8];
  unsigned luid_node_mask;
#define MEMBER(type, name, attribute, value) type name;
#define ZEROS(name, count) int name[count];
#include "executor/cudart/properties.def"
#undef MEMBER
#undef ZEROS
} Properties;

_Static_assert(sizeof(Properties) == (CUDART_MAJOR == 12 ? 1032 : 1008), "the size of cudaDeviceProp");

#define ZEROS(name, count)

EXPORT CudaError cudaGetDeviceProperties(Properties *properties, int device) {
  if (device || !properties) return noted(device ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
  const Architecture *limits = architecture();
  *properties = (Properties){
#define MEMBER(type, name, attribute, value) .name = (value),
#include "executor/cudart/properties.def"
#undef MEMBER
  };
  snprintf(properties->name, sizeof properties->name, "warpcheck CPU executor (sm_%u)", limits->sm);
  return cudaSuccess;
}
ALSO_WITH_SUFFIX(cudaGetDeviceProperties, _v2);

EXPORT CudaError cudaDeviceGetAttribute(int *answer, int wanted, int device) {
  if (device) return noted(cudaErrorInvalidDevice);
  if (!answer || wanted <= NO_ATTRIBUTE || wanted >= ATTRIBUTE_COUNT) return noted(cudaErrorInvalidValue);
  const Architecture *limits = architecture();
  const size_t values[ATTRIBUTE_COUNT] = {
#undef DROPPED
#define DROPPED MEMBER
#define MEMBER(type, name, attribute, value) [attribute] = (value),
#include "executor/cudart/properties.def"
  };
  *answer = (int)values[wanted];
  return cudaSuccess;
}
