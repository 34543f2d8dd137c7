// The trial of kernels/cluster/geometry.cuh.
#pragma once

#include "suite/cases/case.h"

// Launches a grid of several clusters of that size, and expects each block to know its place. All zero means none.
void expect_geometry(Trial *, Dim3 cluster);
