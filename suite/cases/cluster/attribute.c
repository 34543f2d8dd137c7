// __cluster_dims__. A compiler that drops it leaves each block in a cluster of its own.
#include "kernels/cluster/attribute.def"
#include "suite/cases/cluster/geometry.h"

static void prepare_attribute(Trial *trial, const void *cluster) { expect_geometry(trial, *(const Dim3 *)cluster); }

#define ATTRIBUTE_CASE(name, x, y, z, ...) \
  {.kernel = #name, .prepare = prepare_attribute, .parameters = &(const Dim3){x, y, z}},

static const Case cases[] = {CLUSTER_ATTRIBUTES(ATTRIBUTE_CASE)};
DEFINE_CASES(cluster, attribute, "cuda cluster", cases);
