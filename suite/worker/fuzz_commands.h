// `warpcheck-worker fuzz`, through which the runner gets generated kernels (suite/fuzz/generated_case.h):
//
//   prefix WAVE_SIZE FEATURE...   prints what the names of kernels for that target start with
//   batch FILE CASE...            writes their source, from which WC_WITH_kernel selects. For each that exists, prints
//                                 its name, kernel and size, then the operations and constructs in it
//   source CASE SYMBOL            prints the source of one kernel, for people to read
//   edits CASE                    prints each edit that leaves the kernel defined, with the size that it leaves
#pragma once

int run_fuzz_command(int count, char **words);
