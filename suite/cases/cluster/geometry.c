// The grid has another number of clusters along each axis, so that no two registers agree throughout.
#include "suite/cases/cluster/geometry.h"

enum { AXES = 3, FIELDS = 4 * AXES + 3 };

void expect_geometry(Trial *trial, Dim3 cluster) {
  bool is_explicit = cluster.x;
  if (!is_explicit) cluster = (Dim3){1, 1, 1};
  const unsigned clusters[AXES] = {3, 2, 4}, sizes[AXES] = {cluster.x, cluster.y, cluster.z};
  trial->block = (Dim3){1, 1, 1};
  trial->grid = (Dim3){clusters[0] * sizes[0], clusters[1] * sizes[1], clusters[2] * sizes[2]};
  size_t blocks = (size_t)trial->grid.x * trial->grid.y * trial->grid.z;
  Buffer *out = add_buffer(trial, "out", ROLE_OUTPUT, TYPE_u32, blocks * FIELDS);
  out->row_length = FIELDS;

  for (size_t block = 0; block < blocks; block++) {
    unsigned rest = block, rank = 0, size = 1;
    for (unsigned axis = 0; axis < AXES; axis++) {
      unsigned length = clusters[axis] * sizes[axis], index = rest % length;
      const unsigned vectors[] = {index / sizes[axis], clusters[axis], index % sizes[axis], sizes[axis]};
      for (size_t i = 0; i < COUNT_OF(vectors); i++) expect_bits(out, block * FIELDS + i * AXES + axis, vectors[i]);
      rest /= length;
      rank += index % sizes[axis] * size;
      size *= sizes[axis];
    }
    const unsigned scalars[] = {rank, size, is_explicit};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
      expect_bits(out, (block + 1) * FIELDS - COUNT_OF(scalars) + i, scalars[i]);
  }
}
