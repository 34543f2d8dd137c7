// Links separately compiled PTX, as nvlink does machine code, by joining the texts into one. A name that is private
// to a file is renamed where it would clash, and each variable keeps one declaration.
#pragma once

#include <stddef.h>

// The result is to be freed.
char *link_ptx(const char *const *units, size_t count);
