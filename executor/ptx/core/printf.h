// The text of printf and assert in device code. Formats, strings and arguments are untrusted: each byte is read with
// the checks of a load, and the host's printf sees only conversions that were built here. Either function ends the
// launch at a bad address, or if `out` would hold more than MAX_PRINTED_BYTES.
#pragma once

#include "executor/ptx/instruction.h"

#include <stdio.h>

// Takes the parameters of vprintf. As on a GPU, the result is the number of arguments, or -1 if there is no format.
uint64_t print_formatted(FILE *out, Warp *, int lane, const uint64_t *parameters);
// Takes the parameters of __assertfail.
void print_failed_assertion(FILE *out, Warp *, int lane, const uint64_t *parameters);
