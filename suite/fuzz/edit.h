// The steps of reduction. An edit is a number, which names a node and what to do to it, so a reduced kernel is still
// no more than a name. An expression that an edit removes is replaced by the values that it had, to keep the failure.
#pragma once

#include "suite/fuzz/tree.h"

typedef unsigned Edit;

// Gives how many numbers may be edits of this program.
Edit edit_limit(const Program *);
// Returns false, and changes nothing, where the edit does not apply. The result may be undefined.
bool apply_edit(Program *, Edit);
// What reduction makes smaller.
unsigned program_size(const Program *);
