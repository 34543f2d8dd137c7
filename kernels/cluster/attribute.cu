// __cluster_dims__. These kernels are launched with no cluster size, so only the attribute can give them one.
#include "cluster/geometry.cuh"

#include "cluster/attribute.def"

#define ATTRIBUTE_KERNEL(name, x, y, z, ...) \
  KERNEL_WITH(__cluster_dims__(__VA_ARGS__), name, (Geometry * out), record_geometry(out))
CLUSTER_ATTRIBUTES(ATTRIBUTE_KERNEL)
